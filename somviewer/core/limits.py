"""Sizes beyond which input is refused before anything is allocated."""

from somviewer.core.errors import InputError

MAX_UNITS = 4_000_000
MAX_FEATURES = 1_000_000
MAX_CELLS = 10**11
# Squared distances between larger values overflow a float64.
MAX_MAGNITUDE = 1e150


def require_units(units: int) -> None:
    if units > MAX_UNITS:
        raise InputError(f"A map of {units:,} units is beyond the limit of {MAX_UNITS:,}. Choose a smaller size.")


def require_cells(what: str, rows: int, columns: int, *, in_memory: bool = True) -> None:
    """Refuse a table that is beyond the limits or, if it is to be held in memory, larger than the memory."""
    import psutil

    size = f"{what} has {rows:,} rows of {columns:,} values"
    if columns > MAX_FEATURES or rows * columns > MAX_CELLS:
        raise InputError(f"{size}, beyond the limits of {MAX_FEATURES:,} columns and {MAX_CELLS:,} cells.")
    if in_memory and rows * columns * 8 > (memory := psutil.virtual_memory().total):
        raise InputError(
            f"{size}, which need {rows * columns * 8 / 1e9:,.0f} GB, and this computer has {memory / 1e9:,.0f} GB. "
            "Data in .npy or HDF5 files is read in chunks and may be larger than memory."
        )
