"""A check of a NetCDF 3 file's header, since the library allocates what it claims and reads zeros beyond the end."""

import io
import math
from typing import BinaryIO

# The bytes of a value, by the number of its type.
_SIZES = dict(enumerate((1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8), 1))


def require_whole(file: BinaryIO) -> None:
    """Raise ValueError, or IndexError or KeyError, unless the file holds all that its header promises."""
    size = file.seek(0, io.SEEK_END)
    file.seek(3)
    version = file.read(1)[0]
    width = 8 if version == 5 else 4

    def number(length: int = width) -> int:
        return int.from_bytes(file.read(length))

    def count() -> int:
        if (found := number()) > size - file.tell():
            raise ValueError("its header promises more than it holds")
        return found

    def skip(item: int = 1) -> None:
        length = count() * item
        if file.seek(length + -length % 4, io.SEEK_CUR) > size:
            raise ValueError("its header ends early")

    def entries() -> range:
        number(4)
        return range(count())

    def skip_attributes() -> None:
        for _ in entries():
            skip()
            skip(_SIZES[number(4)])

    records, lengths, variables = number(), [], []
    for _ in entries():
        skip()
        lengths.append(number())
    skip_attributes()
    for _ in entries():
        skip()
        shape = [lengths[number()] for _ in range(count())]
        skip_attributes()
        item, _, start = _SIZES[number(4)], number(), number(4 if version == 1 else 8)
        # The dimension of length 0 is that of the records, which hold a slice of each such variable in turn.
        variables.append((start, item * math.prod(filter(None, shape)), 0 in shape))
    slices = [own for _, own, in_records in variables if in_records]
    record = sum(own + -own % 4 * (len(slices) > 1) for own in slices)
    # A file that was written as a stream does not count its records.
    records = 1 if records == 256**width - 1 else records
    if any(start + own + (records - 1) * record * in_records > size for start, own, in_records in variables):
        raise ValueError("its values end early")
