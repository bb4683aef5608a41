"""What all readers and writers share: names from paths, errors that name the file, and work in slabs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.progress import report
from somviewer.core.wording import listed
from somviewer.formats.atomic import require_replaceable

# The tables that can be followed as they grow.
TEXT_SUFFIXES = ".csv", ".tsv", ".txt", ".tab", ".prn"
PROJECT_SUFFIX = ".som.h5"
FIGURE_KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF"}
NETCDF_SUFFIXES, TIFF_SUFFIXES = (".nc", ".nc4", ".cdf", ".netcdf"), (".tif", ".tiff")
# Pillow's name for each kind of picture.
PICTURE_KINDS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".bmp": "BMP", ".gif": "GIF"}
OUTPUT_SUFFIXES = {
    "table": (".csv", ".tsv", ".xlsx"),
    "figure": (*FIGURE_KINDS,),
    "report": (".html", ".htm"),
    "raster": TIFF_SUFFIXES,
    "NetCDF file": NETCDF_SUFFIXES,
}


def suffix_of(path: Path) -> str:
    """The suffix in lower case, which for a gzipped file is two."""
    if path.suffix.lower() == ".gz":
        return "".join(path.suffixes[-2:]).lower()
    return PROJECT_SUFFIX if path.name.lower().endswith(PROJECT_SUFFIX) else path.suffix.lower()


def is_netcdf(path: Path) -> bool:
    return suffix_of(path) in NETCDF_SUFFIXES


def stem_of(path: Path) -> str:
    """The name without its suffix, as text that can be shown and saved even if the name's bytes are not UTF-8."""
    return path.name[: len(path.name) - len(suffix_of(path))].encode(errors="replace").decode()


def sibling(path: Path, suffix: str) -> Path:
    """The file of the same name with another suffix: in the letter case that exists, or else in that of `path`."""
    cases = [path.with_suffix(suffix), path.with_suffix(suffix.upper())][:: -1 if path.suffix.isupper() else 1]
    return next((each for each in cases if each.exists()), cases[0])


def require_suffix(path: Path, kind: str) -> str:
    """The suffix of a file to be written, which must be one of the `OUTPUT_SUFFIXES` of its kind."""
    if (suffix := path.suffix.lower()) not in OUTPUT_SUFFIXES[kind]:
        *others, last = OUTPUT_SUFFIXES[kind]
        raise InputError(f"Cannot write a {kind} as '{path.name}'. End the name in {', '.join(others)} or {last}.")
    return suffix


def require_output(path: Path, *inputs: Path | None, kind: str = "") -> None:
    """Refuse an output that cannot be written as its `kind` or would replace an input. Projects are only added to."""
    if kind:
        require_suffix(path, kind)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    require_replaceable(path)
    if (folder := path.resolve().parent).exists() and not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is read-only. Choose another place.")
    is_input = path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs)
    if is_input and suffix_of(path) != PROJECT_SUFFIX:
        raise InputError(f"{path} is also an input, and writing would replace it. Choose another name.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make whatever goes wrong with a file an InputError that names it."""
    try:
        yield
    except InputError as error:
        if path.name not in str(error):
            error.args = (f"{path.name}: {error}",)
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {os.strerror(error.errno) if error.errno else error}.") from error
    except MemoryError as error:
        raise InputError(f"{path.name} does not fit in the free memory. Close other programs and retry.") from error


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Read a binary file. Given damaged bytes, a parser may raise nearly anything, and all of it means the same."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(
            f"{path.name} is damaged, cut short or not {kind} ({cause}). Save it again, or use another copy."
        ) from error


def choose(names: Sequence[str], dataset: str | None, what: str) -> str:
    """Which of a file's arrays or variables to read: the only one, or the one that the user named."""
    if dataset is None and len(names) > 1:
        raise ChoiceNeeded(
            f"The file holds several {what}: {listed(names)}. Choose one with the option dataset.", {"dataset": names}
        )
    if not names:
        raise InputError(f"The file holds no {what}. Open another file.")
    if dataset is not None and dataset.lstrip("/") not in names:
        raise InputError(f"There is no '{dataset}' among the file's {what}. Choose one of {listed(names, 12)}.")
    return names[0] if dataset is None else dataset.lstrip("/")


def slabs(rows: int, width: int = 1, cells: int = 2**19) -> Iterator[slice]:
    """Ranges of rows of about `cells` cells each, with progress. Between two of them other threads get their turn."""
    size = max(1, cells // max(1, width))
    for start in range(0, rows, size):
        report(start / rows)
        yield slice(start, min(start + size, rows))
