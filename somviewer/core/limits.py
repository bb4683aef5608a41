"""Sizes beyond which input is refused before anything is allocated."""

from functools import cache

from somviewer.core.errors import InputError

MAX_UNITS = 4_000_000
MAX_FEATURES = 1_000_000
MAX_CELLS = 10**11
# Squared distances between larger values overflow a float64.
MAX_MAGNITUDE = 1e150
# A larger matrix stays in its file, if the format allows that.
LAZY_BYTES = 2**30
# How many arrays of the codebook's size an epoch holds at once.
_CODEBOOK_COPIES = 12


def require_units(units: int) -> None:
    if units > MAX_UNITS:
        raise InputError(f"A map of {units:,} units is beyond the limit of {MAX_UNITS:,}. Choose a smaller size.")


def require_cells(what: str, rows: int, columns: int, *, in_memory: bool = True, cell_bytes: int = 8) -> None:
    """Refuse a table that is beyond the limits or, if it is to be held in memory, larger than the memory."""
    size, needed = f"{what} has {rows:,} rows of {columns:,} values", rows * columns * cell_bytes
    if columns > MAX_FEATURES or rows * columns > MAX_CELLS:
        raise InputError(f"{size}, beyond the limits of {MAX_FEATURES:,} columns and {MAX_CELLS:,} cells.")
    if in_memory and needed > memory():
        raise InputError(
            f"{size}, which need {needed / 1e9:,.0f} GB, and this computer has {memory() / 1e9:,.0f} GB. "
            "Data in .npy or HDF5 files is read in chunks and may be larger than memory."
        )


def require_room(units: int, features: int) -> None:
    """Refuse a map that the memory cannot hold while it trains."""
    needed = _CODEBOOK_COPIES * 8 * units * features
    if needed >= 2**28 and needed > memory():
        raise InputError(
            f"Training {units:,} units of {features:,} features needs about {needed / 1e9:,.0f} GB, and this "
            f"computer has {memory() / 1e9:,.0f} GB. Choose a smaller map."
        )


def is_large(size: int) -> bool:
    """Whether a matrix of `size` bytes is better read in chunks than held in memory."""
    return size > min(LAZY_BYTES, memory() // 4)


@cache
def memory() -> int:
    """The computer's memory in bytes."""
    import psutil

    return psutil.virtual_memory().total
