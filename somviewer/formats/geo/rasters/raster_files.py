"""One or several raster files as a table of pixels."""

from collections.abc import Sequence
from pathlib import Path

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared
from somviewer.core.errors import InputError
from somviewer.core.progress import stage
from somviewer.formats.files import naming, suffix_of
from somviewer.formats.geo.rasters.geotiff import read_geotiff
from somviewer.formats.geo.rasters.photos import PICTURE_FORMATS, read_photo
from somviewer.formats.geo.rasters.raster_layers import RasterLayer, pixel_table, with_layers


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
            layers.append((read_geotiff if suffix_of(path) in PICTURE_FORMATS["TIFF"].split() else read_photo)(path))
    return layers
