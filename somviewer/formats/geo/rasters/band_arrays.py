"""An array of rows x columns x bands as one row per pixel."""

import math
from collections.abc import Mapping
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.limits import require_cells
from somviewer.core.places.pixel_grid import PixelGrid
from somviewer.core.progress import stage
from somviewer.formats.arrays.stored import load
from somviewer.formats.geo.rasters.raster_layers import RasterBand, RasterLayer, pixel_table


def read_bands(name: str, arrays: Mapping[str, Any]) -> Dataset:
    """Every pixel of the array with this name. Arrays of rows x columns beside it are further layers."""
    grid, folder = PixelGrid(*arrays[name].shape[:2]), name.rpartition("/")[0]
    beside = [
        other
        for other, array in arrays.items()
        if array.shape == (grid.height, grid.width) and array.dtype.kind in "biuf" and other != name
        if other.rpartition("/")[0] == folder
    ]
    layers = []
    for each in (name, *beside):
        array = arrays[each]
        require_cells("The array", grid.pixels, math.prod(array.shape[2:]), cell_bytes=array.dtype.itemsize + 4)
        with stage(0, 0.3):
            cube = load(array).reshape(grid.height, grid.width, -1)
        bands = [RasterBand(cube[..., index]) for index in range(cube.shape[2])]
        layers.append(RasterLayer(each.rpartition("/")[2], grid, bands))
    with stage(0.3, 1):
        return pixel_table(layers, missing=())
