"""Icons, themes and example data, and the one function that finds them."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """The path of a bundled file, such as `resource("examples", "iris.csv")`."""
    return Path(__file__).parent.joinpath(*parts)
