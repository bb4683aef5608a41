"""Run the tests on the newest or the lowest versions of the dependencies that pyproject.toml allows.

    python scripts/versions.py newest|lowest [PYTEST ARGUMENT ...]

The environment is `.venv-newest` or `.venv-lowest`, on the Python that runs this script. Give `lowest` the oldest
Python that somviewer supports, since old releases have no wheels for new ones.
"""

import subprocess
import sys
from pathlib import Path

from environment import PROGRAMS, ROOT, find_uv

RESOLUTIONS = {"newest": "highest", "lowest": "lowest-direct"}


def build(kind: str) -> Path:
    """Make the environment afresh, and give its Python."""
    folder = ROOT / f".venv-{kind}"
    python, pins = folder / PROGRAMS / "python", folder / "pins.txt"

    def uv(*arguments: str | Path) -> None:
        subprocess.run([find_uv(), "--quiet", *arguments], cwd=ROOT, check=True)

    uv("venv", "--clear", "--python", sys.executable, folder)
    # The test tools have no lower bounds, so the product's dependencies are settled first and the tools must fit them.
    choice = ["--resolution", RESOLUTIONS[kind], "--only-binary", ":all:", "--no-deps", "--no-strip-extras"]
    choice += ["--no-header", "--no-annotate"]
    uv("pip", "compile", "--python", python, "--all-extras", *choice, "--output-file", pins, "pyproject.toml")
    print(" ".join(pins.read_text().split()), flush=True)
    uv("pip", "install", "--python", python, "--requirements", pins, "--group", "dev", "--editable", ".")
    return python


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in RESOLUTIONS:
        sys.exit(__doc__)
    try:
        python = build(arguments[0])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The environment could not be set up: {error}")
    return subprocess.run([python, "-m", "pytest", *arguments[1:]], cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
