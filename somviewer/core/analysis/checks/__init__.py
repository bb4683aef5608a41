"""The separate checks behind `health_check`."""
