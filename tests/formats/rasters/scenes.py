"""Small rasters to test with."""

import numpy as np
import tifffile

HEIGHT, WIDTH = 12, 16


def bands():
    """Three bands, in which the left, the top right and the bottom right each have values of their own."""
    random = np.random.default_rng(0)
    return (np.eye(3)[truth() - 1] * 10 + random.normal(20, 0.3, (HEIGHT, WIDTH, 3))).astype(np.float32)


def truth():
    rows, columns = np.indices((HEIGHT, WIDTH))
    return np.where(columns < 8, 1, 2 + (rows >= 6)).astype(np.uint8)


def geo_tags(left=500_000.0, top=7_000_000.0, size=30.0, epsg=3067, degrees=False, is_point=False):
    keys = (1, 1, 0, 3, 1024, 0, 1, 1 + degrees, 1025, 0, 1, 1 + is_point, 2048 if degrees else 3072, 0, 1, epsg)
    return [(33550, "d", 3, (size, size, 0.0)), (33922, "d", 6, (0, 0, 0, left, top, 0)), (34735, "H", 16, keys)]


def write_tiff(path, cells, no_data=None, tags=None, metadata="", **layout):
    tags = geo_tags() if tags is None else tags
    tags = [*tags, *[(42113, "s", 0, str(no_data))] * (no_data is not None)]
    tags += [(42112, "s", 0, f"<GDALMetadata>{metadata}</GDALMetadata>")] * bool(metadata)
    layout = {"photometric": "minisblack", "planarconfig": "contig" if cells.ndim == 3 else None} | layout
    tifffile.imwrite(path, cells, extratags=tags, metadata=None, **layout)
    return path


def write_layers(folder):
    """One file per band, with the first two rows left out."""
    cells = bands()
    cells[:2] = -9999
    return [write_tiff(folder / f"{name}.tif", cells[..., index], -9999) for index, name in enumerate("abc")]
