"""One or several raster files as a table of pixels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared
from somviewer.core.errors import InputError
from somviewer.core.places.row_places import places_of
from somviewer.core.progress import stage
from somviewer.formats.files import TIFF_SUFFIXES, naming, stem_of, suffix_of
from somviewer.formats.geo.rasters.geotiff import read_geotiff
from somviewer.formats.geo.rasters.photos import read_photo
from somviewer.formats.geo.rasters.raster_layers import RasterBand, RasterLayer, pixel_table, with_layers
from somviewer.formats.reading import read_data
from somviewer.formats.registry import is_raster


def read_raster(*paths: Path, missing: Declared = None) -> Dataset:
    """The files as the layers of one grid."""
    layers = _layers(paths)
    with stage(0.3, 1):
        return pixel_table(layers, missing)


def add_rasters(data: Dataset, paths: Sequence[Path]) -> Dataset:
    """A table of pixels with the files' bands as further columns."""
    layers = _layers(paths)
    with stage(0.3, 1):
        return with_layers(data, layers)


def _layers(paths: Sequence[Path]) -> list[RasterLayer]:
    layers = []
    for index, path in enumerate(paths):
        if not path.is_file():
            raise InputError(f"{path} does not exist, or is no file. Check the path.")
        with naming(path), stage(0.3 * index / len(paths), 0.3 * (index + 1) / len(paths)):
            is_tiff = suffix_of(path) in TIFF_SUFFIXES
            layers.append((read_geotiff if is_tiff else read_photo if is_raster(path) else _array_layer)(path))
    return layers


def _array_layer(path: Path) -> RasterLayer:
    """The arrays in a NumPy, HDF5 or MATLAB file, which may be just a matrix of classes."""
    data = read_data(path, holds="pixels", missing=())
    places = places_of(data.columns)

    def band(column: Column) -> RasterBand:
        if not isinstance(cells := column.cells, Categories):
            return RasterBand(places.raster(column.array()), column.name)
        codes = np.array([*map(float, cells.names), np.nan], np.float32)
        return RasterBand(places.raster(codes[cells.codes]), column.name, classes={})

    bands = [band(column) for column in data.columns if column.role != "place"]
    return RasterLayer(stem_of(path), places.require_grid(), bands)
