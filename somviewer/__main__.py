"""`python -m somviewer` is the `somviewer` command."""

import sys

from somviewer.cli import main

sys.exit(main())
