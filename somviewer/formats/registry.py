"""The table from suffix to format. A format's module loads on first use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from somviewer.core.data.preparation.column_steps import LINEAR_STEPS
from somviewer.core.data.scaling import SCALINGS
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import LATTICES, SHAPES
from somviewer.formats.files import NETCDF_SUFFIXES, PICTURE_KINDS, PROJECT_SUFFIX, TIFF_SUFFIXES, suffix_of
from somviewer.formats.losses import EVERYTHING, Keeps
from somviewer.formats.project.contents import LAYOUTS

Kind = Literal["data", "map"]


@dataclass(frozen=True)
class Format:
    """One kind of file. `reader` and the writers name functions under `somviewer.formats`, as 'module:function'.

    The reader takes `options`, and gives what the format `holds`. `unrecorded` are those of the options that such a
    file may leave open for a map, with their possible values. `scaled_data` is the suffix that `write_scaled` gives
    the data beside a map of this format.
    """

    description: str
    suffixes: tuple[str, ...]
    holds: tuple[Kind, ...]
    reader: str
    options: tuple[str, ...] = ()
    unrecorded: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    data_writer: str = ""
    map_writer: str = ""
    keeps: Keeps = EVERYTHING
    scaled_data: str = ""


TEXT_OPTIONS = ("separator", "decimal", "encoding", "header_row", "footer", "day_first", "roles", "missing")
SHEET_OPTIONS = ("sheet", "decimal", "header_row", "footer", "day_first", "roles", "missing")
_SHEET_READER = "tables.spreadsheet:read_spreadsheet"
RASTER_READER = "geo.rasters.raster_files:read_raster"
GRID_OPTIONS = {"lattice": LATTICES, "shape": SHAPES}
ARRAY_OPTIONS = {**GRID_OPTIONS, "layout": LAYOUTS}
_FIELDS = ("variable", "level", "region", "season", "thin", "area_weights", "lazy", "others")
BOTH_KINDS: tuple[Kind, ...] = ("data", "map")
_AS_TABLE: dict[str, Any] = {
    "data_writer": "tables.tabular:write_data",
    "map_writer": "tables.tabular:write_codebook",
    "keeps": Keeps(meshes=True),
    "scaled_data": ".csv",
}

_TABLE = (
    Format(
        "somviewer project", (PROJECT_SUFFIX,), BOTH_KINDS, "project.project_reading:read", ("lazy",),
        data_writer="project.adding:add_data", map_writer="project.adding:add_map",
    ),
    Format("Delimited text", (".csv", ".tsv"), ("data",), "tables.text:read_text", TEXT_OPTIONS, **_AS_TABLE),
    Format("Text table", (".txt", ".tab", ".prn"), ("data",), "maps.sompak:read_data", TEXT_OPTIONS),
    Format("Excel workbook", (".xlsx",), ("data",), _SHEET_READER, SHEET_OPTIONS, **_AS_TABLE),
    Format("Other spreadsheet", (".xls", ".xlsm", ".xlsb", ".ods"), ("data",), _SHEET_READER, SHEET_OPTIONS),
    Format("Parquet", (".parquet", ".pq"), ("data",), "tables.parquet:read_parquet", ("roles", "missing")),
    Format(
        "SOM_PAK data", (".dat", ".data"), ("data",), "maps.sompak:read_data", TEXT_OPTIONS,
        data_writer="maps.sompak:write_data",
    ),
    Format(
        "SOM_PAK map", (".cod",), ("map",), "maps.sompak:read_map", ("encoding", "shape"),
        map_writer="maps.sompak:write_map", keeps=Keeps(lattices=LATTICES), scaled_data=".dat",
    ),
    Format(
        "MATLAB and SOM Toolbox", (".mat",), BOTH_KINDS, "maps.toolbox:read", ("dataset", "holds", *ARRAY_OPTIONS),
        data_writer="maps.toolbox_writing:write_data", map_writer="maps.toolbox_writing:write_map",
        keeps=Keeps(scaling=(*SCALINGS, *LINEAR_STEPS), mask=True, lattices=LATTICES, shapes=SHAPES),
    ),
    Format("ESOM data", (".lrn",), ("data",), "maps.esom:read_data", ("encoding",),
           data_writer="maps.esom_writing:write_data"),
    Format(
        "ESOM and Somoclu map", (".wts",), ("map",), "maps.esom:read_map", ("encoding", *GRID_OPTIONS), GRID_OPTIONS,
        map_writer="maps.esom_writing:write_map", keeps=Keeps(lattices=("rect",), shapes=("sheet", "torus")),
        scaled_data=".lrn",
    ),
    Format("R data frame or kohonen map", (".rds", ".rda", ".rdata"), BOTH_KINDS, "maps.kohonen:read",
           ("dataset", "missing")),
    Format("Weka data", (".arff", ".arff.gz"), ("data",), "maps.arff:read_data",
           ("encoding", "day_first", "roles", "missing")),
    Format("Java SOMToolbox data", (".vec", ".vec.gz"), ("data",), "maps.java_toolbox:read_data", ("encoding",)),
    Format("Java SOMToolbox map", (".wgt", ".wgt.gz"), ("map",), "maps.java_toolbox:read_map", ("encoding",)),
    Format(
        "NumPy array", (".npy",), BOTH_KINDS, "arrays.npy:read_npy", ("lazy", "holds", *ARRAY_OPTIONS), ARRAY_OPTIONS,
        data_writer="arrays.npy:write_npy",
    ),
    Format("NumPy archive", (".npz",), BOTH_KINDS, "arrays.npy:read_npz", ("dataset", "holds", *ARRAY_OPTIONS),
           ARRAY_OPTIONS),
    Format("HDF5", (".h5", ".hdf5", ".hdf"), BOTH_KINDS, "arrays.hdf5:read",
           ("dataset", "lazy", "holds", *ARRAY_OPTIONS),
           ARRAY_OPTIONS),
    Format("NetCDF", NETCDF_SUFFIXES, ("data",), "geo.netcdf:read_netcdf", _FIELDS),
    Format("GeoTIFF", TIFF_SUFFIXES, ("data",), RASTER_READER, ("missing",)),
    Format("Picture", (*PICTURE_KINDS,), ("data",), RASTER_READER, ("missing",)),
)  # fmt: skip
FORMATS = {suffix: each for each in _TABLE for suffix in each.suffixes}
_COMPANIONS = {".cls": ".lrn", ".names": ".lrn or .data", ".umx": ".wts", ".bm": ".wts", ".tv": ".vec"}


def formats(kind: Kind | None = None, *, writing: bool = False) -> list[Format]:
    """The formats that data or maps (None: either) can be read from, or written to."""
    kinds = BOTH_KINDS if kind is None else (kind,)
    if writing:
        return [each for each in _TABLE if any(getattr(each, f"{k}_writer") for k in kinds)]
    return [each for each in _TABLE if any(k in each.holds for k in kinds)]


def format_of(path: str | Path) -> Format:
    """The format that a file's suffix stands for."""
    path = Path(path)
    suffix = suffix_of(path)
    if suffix in _COMPANIONS:
        raise InputError(f"{path.name} only adds to a {_COMPANIONS[suffix]} file of the same name. Open that file.")
    if suffix not in FORMATS:
        problem = f"the unknown suffix '{suffix}'" if suffix else "no suffix to tell its format"
        raise InputError(f"{path.name} has {problem}. Give it one of: {' '.join(FORMATS)}")
    return FORMATS[suffix]


def is_raster(path: Path) -> bool:
    """Whether a file's rows are pixels. Several such files are layers side by side, not rows below each other."""
    return suffix_of(path) in FORMATS and FORMATS[suffix_of(path)].reader == RASTER_READER


def function_named(name: str) -> Callable[..., Any]:
    module, function = name.split(":")
    return getattr(import_module(f"somviewer.formats.{module}"), function)


def writable_format(path: Path, kind: Kind) -> Format:
    """The format in which data or a map would be written to `path`."""
    allowed = [suffix for each in formats(kind, writing=True) for suffix in each.suffixes]
    if suffix_of(path) not in allowed:
        what = "a map" if kind == "map" else "data"
        raise InputError(f"Cannot write {what} to {path.name}. End the name with one of: {' '.join(allowed)}")
    return FORMATS[suffix_of(path)]
