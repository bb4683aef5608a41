"""Make resources/coastlines.npy from Natural Earth's country outlines.

    python scripts/make_coastlines.py ne_110m_admin_0_countries.shp

A coast is a stretch of outline that no second country shares.
"""

import struct
import sys
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np


def rings(shapefile: bytes):
    at = 100
    while at < len(shapefile):
        parts, points = struct.unpack_from("<ii", shapefile, at + 44)
        starts = np.frombuffer(shapefile, "<i4", parts, at + 52)
        corners = np.frombuffer(shapefile, "<f8", 2 * points, at + 52 + 4 * parts).reshape(-1, 2).round(3)
        yield from ([*map(tuple, ring.tolist())] for ring in np.split(corners, starts[1:]))
        at += 8 + 2 * struct.unpack_from(">i", shapefile, at + 4)[0]


def main(path: str) -> None:
    outlines = list(rings(Path(path).read_bytes()))
    uses = Counter(frozenset(edge) for ring in outlines for edge in pairwise(ring))

    def is_coast(edge) -> bool:
        is_cut = all(abs(x) >= 179.99 or y <= -89.99 for x, y in edge)
        return uses[frozenset(edge)] == 1 and not is_cut

    points = []
    for ring in outlines:
        for is_kept, stretch in groupby(pairwise(ring), is_coast):
            edges = list(stretch)
            points += [edges[0][0], *(end for _, end in edges), (np.nan, np.nan)] * is_kept
    np.save(Path(__file__).parent.parent / "resources" / "coastlines.npy", np.array(points, np.float32))


if __name__ == "__main__":
    main(sys.argv[1])
