"""The table from suffix to format, and reading and writing through it. A format's module loads on first use."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from somviewer.core.data.alignment.joining import joined, joint_name
from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.no_data import Declared, with_missing
from somviewer.core.data.preparation.column_steps import LINEAR_STEPS
from somviewer.core.data.scaling import METHODS, SCALINGS
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.grid import LATTICES, SHAPES
from somviewer.core.maps.map import Map
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.core.progress import stage
from somviewer.core.wording import listed
from somviewer.formats.files import NETCDF_SUFFIXES, PROJECT_SUFFIX, is_netcdf, naming, stem_of, suffix_of
from somviewer.formats.losses import EVERYTHING, FormatLoss, Keeps, in_scaled_units
from somviewer.formats.project.contents import LAYOUTS, Project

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


_TEXT = ("separator", "decimal", "encoding", "header_row", "footer", "day_first", "roles", "missing")
_SHEET = ("sheet", "decimal", "header_row", "footer", "day_first", "roles", "missing")
_SHEET_READER = "tables.spreadsheet:read_spreadsheet"
_RASTER_READER = "geo.rasters.raster_files:read_raster"
_GRID = {"lattice": LATTICES, "shape": SHAPES}
_ARRAY = {**_GRID, "layout": LAYOUTS}
_FIELDS = ("variable", "level", "region", "season", "thin", "area_weights", "lazy", "others")
_BOTH: tuple[Kind, ...] = ("data", "map")
_AS_TABLE: dict[str, Any] = {
    "data_writer": "tables.tabular:write_data",
    "map_writer": "tables.tabular:write_codebook",
    "keeps": Keeps(meshes=True),
    "scaled_data": ".csv",
}

_TABLE = (
    Format(
        "somviewer project", (PROJECT_SUFFIX,), _BOTH, "project.project_reading:read", ("lazy",),
        data_writer="project.adding:add_data", map_writer="project.adding:add_map",
    ),
    Format("Delimited text", (".csv", ".tsv"), ("data",), "tables.text:read_text", _TEXT, **_AS_TABLE),
    Format("Text table", (".txt", ".tab", ".prn"), ("data",), "maps.sompak:read_data", _TEXT),
    Format("Excel workbook", (".xlsx",), ("data",), _SHEET_READER, _SHEET, **_AS_TABLE),
    Format("Other spreadsheet", (".xls", ".xlsm", ".xlsb", ".ods"), ("data",), _SHEET_READER, _SHEET),
    Format("Parquet", (".parquet", ".pq"), ("data",), "tables.parquet:read_parquet", ("roles", "missing")),
    Format(
        "SOM_PAK data", (".dat", ".data"), ("data",), "maps.sompak:read_data", _TEXT,
        data_writer="maps.sompak:write_data",
    ),
    Format(
        "SOM_PAK map", (".cod",), ("map",), "maps.sompak:read_map", ("encoding", "shape"),
        map_writer="maps.sompak:write_map", keeps=Keeps(lattices=LATTICES), scaled_data=".dat",
    ),
    Format(
        "MATLAB and SOM Toolbox", (".mat",), _BOTH, "maps.toolbox:read", ("dataset", "holds", *_ARRAY),
        data_writer="maps.toolbox_writing:write_data", map_writer="maps.toolbox_writing:write_map",
        keeps=Keeps(scaling=(*SCALINGS, *LINEAR_STEPS), mask=True, lattices=LATTICES, shapes=SHAPES),
    ),
    Format("ESOM data", (".lrn",), ("data",), "maps.esom:read_data", ("encoding",),
           data_writer="maps.esom_writing:write_data"),
    Format(
        "ESOM and Somoclu map", (".wts",), ("map",), "maps.esom:read_map", ("encoding", *_GRID), _GRID,
        map_writer="maps.esom_writing:write_map", keeps=Keeps(lattices=("rect",), shapes=("sheet", "torus")),
        scaled_data=".lrn",
    ),
    Format("R data frame or kohonen map", (".rds", ".rda", ".rdata"), _BOTH, "maps.kohonen:read",
           ("dataset", "missing")),
    Format("Weka data", (".arff", ".arff.gz"), ("data",), "maps.arff:read_data",
           ("encoding", "day_first", "roles", "missing")),
    Format("Java SOMToolbox data", (".vec", ".vec.gz"), ("data",), "maps.java_toolbox:read_data", ("encoding",)),
    Format("Java SOMToolbox map", (".wgt", ".wgt.gz"), ("map",), "maps.java_toolbox:read_map", ("encoding",)),
    Format(
        "NumPy array", (".npy",), _BOTH, "arrays.npy:read_npy", ("lazy", "holds", *_ARRAY), _ARRAY,
        data_writer="arrays.npy:write_npy",
    ),
    Format("NumPy archive", (".npz",), _BOTH, "arrays.npy:read_npz", ("dataset", "holds", *_ARRAY), _ARRAY),
    Format("HDF5", (".h5", ".hdf5", ".hdf"), _BOTH, "arrays.hdf5:read", ("dataset", "lazy", "holds", *_ARRAY),
           _ARRAY),
    Format("NetCDF", NETCDF_SUFFIXES, ("data",), "geo.netcdf:read_netcdf", _FIELDS),
    Format("GeoTIFF", (".tif", ".tiff"), ("data",), _RASTER_READER, ("missing",)),
    Format("Picture", (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif"), ("data",), _RASTER_READER, ("missing",)),
)  # fmt: skip
FORMATS = {suffix: each for each in _TABLE for suffix in each.suffixes}
_COMPANIONS = {".cls": ".lrn", ".names": ".lrn or .data", ".umx": ".wts", ".bm": ".wts", ".tv": ".vec"}


def formats(kind: Kind | None = None, *, writing: bool = False) -> list[Format]:
    """The formats that data or maps (None: either) can be read from, or written to."""
    kinds = _BOTH if kind is None else (kind,)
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
    return suffix_of(path) in FORMATS and FORMATS[suffix_of(path)].reader == _RASTER_READER


def read_file(path: str | Path, **options: Any) -> Project:
    """Everything in a file. Raises ChoiceNeeded where an option must say how to read it."""
    return _read(Path(path), None, options)


def read_project(path: str | Path, *, lazy: bool | None = None) -> Project:
    """The data sets, maps and view state in a project file."""
    return read_file(path, lazy=lazy)


def read_data(
    path: str | Path | Iterable[str | Path],
    *,
    roles: Mapping[str, str] | None = None,
    missing: Declared = None,
    name: str | None = None,
    **options: Any,
) -> Dataset:
    """The data in a file, with NaN for missing values. Its `notes` say what reading left out or changed.

    Parameters
    ----------
    path : A file, or several that become one table with a label 'file' that names each row's. A folder gives
        one row for each picture in it. Several rasters become the layers of one grid.
    roles : Column name to "feature", "label", "time", "place" or "ignored".
    missing : No-data codes such as [-999], or column name to codes. None finds them, and () keeps every number.
    name : Picks one of a project's data sets, or a variable. In other formats it names the result.
    options : How to read the format, such as `separator`, `decimal`, `encoding`, `header_row` or `sheet`,
        and NetCDF's `variable`, `level`, `region` and `season`. `row_shape` makes the columns a picture of that size.
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else [Path(each) for each in path]
    if len(paths) == 1:
        project = _read(paths[0], "data", {"roles": roles, "missing": missing, **options}, name)
        return project.datasets[project.active_data]
    if not paths:
        raise InputError("The list of files is empty. Check the names or the pattern that made it.")
    if all(map(is_netcdf, paths)):
        return read_data(paths[0], roles=roles, missing=missing, name=name, others=paths[1:], **options)
    # Files of one name in several folders, or with several suffixes, are told apart by more of their paths.
    spellings = (
        [stem_of(p) for p in paths],
        [p.name for p in paths],
        [f"{p.absolute().parent.name}/{p.name}" for p in paths],
    )
    if all(map(is_raster, paths)) or options.get("holds") == "pixels":
        if unknown := [key for key, value in options.items() if value not in (None, False, "pixels")]:
            raise InputError(f"The option {listed(unknown)} does not apply to rasters. Leave it out.")
        data = _function(_RASTER_READER)(*paths, missing=missing).named(name or joint_name(spellings[0]))
        return data.with_roles(roles) if roles else data
    titles, tables = next((each for each in spellings if len(set(each)) == len(paths)), spellings[0]), []
    for index, each in enumerate(paths):
        with stage(0.9 * index / len(paths), 0.9 * (index + 1) / len(paths)):
            tables.append(_part(each, roles or {}, options).named(titles[index]))
    with stage(0.9, 1):
        data = joined(tables, name, missing)
    return data.with_roles(roles) if roles else data


def _part(path: Path, roles: Mapping[str, str], options: Mapping[str, Any]) -> Dataset:
    """One of several files. It takes the options that its format has, and the roles of the columns that it has."""
    tabular = {*_TEXT, *_SHEET} - set(format_of(path).options)
    own = {key: value for key, value in options.items() if key not in tabular}
    try:
        return read_data(path, roles=roles, **own)
    except InputError:
        data = read_data(path, **own)
        return read_data(path, roles={c.name: roles[c.name] for c in data.columns if c.name in roles}, **own)


def read_map(
    path: str | Path,
    *,
    name: str | None = None,
    lattice: str | None = None,
    shape: str | None = None,
    layout: str | None = None,
    diagonals: bool | None = None,
    **options: Any,
) -> Map:
    """A file's map, with `name` as in `read_data`. The other options supply what the file does not record."""
    given = {"lattice": lattice, "shape": shape, "layout": layout, "diagonals": diagonals}
    project = _read(Path(path), "map", given | options, name)
    return project.maps[project.active_map]


def losses(som: Map, path: str | Path, *, scaled: bool = False) -> list[str]:
    """What the format of `path` cannot keep that changes the measures. With `scaled`, what `write_scaled` cannot."""
    keeps = _writable(Path(path), "map").keeps
    with naming(Path(path)):
        return (replace(keeps, scaling=METHODS, mask=True, anomalies=True) if scaled else keeps).losses(som)


def left_behind(som: Map, path: str | Path) -> str:
    """A sentence on the names and limits that the format of `path` cannot keep, or '' if there are none."""
    lost = _writable(Path(path), "map").keeps.left_behind(som)
    return f"{Path(path).name} cannot keep {', '.join(lost)}. Only a {PROJECT_SUFFIX} file does." if lost else ""


def write_map(som: Map, path: str | Path, *, lossy: bool = False, data: Any = None) -> None:
    """Write a map. If it would measure differently once read, this raises FormatLoss unless `lossy` is set.

    `data` goes into a .som.h5 or .mat file, and gives a .wts file its .bm. A project that is already at `path` gains
    the map and keeps what it has. Without `lossy`, a format that cannot keep segments, regions or limits warns.
    """
    path = Path(path)
    target = _writable(path, "map")
    if not isinstance(som, Map):
        raise InputError(f"Cannot write a {type(som).__name__} to {path.name} as a map. Give the map first.")
    if (lost := losses(som, path)) and not lossy:
        raise FormatLoss(path, lost)
    if not lossy and (warning := left_behind(som, path)):
        warnings.warn(warning, stacklevel=2)
    with naming(path):
        _function(target.map_writer)(
            target.keeps.reduce(som), path, None if data is None else as_dataset(data, warn=False)
        )


def write_scaled(som: Map, data: Any, path: str | Path, *, lossy: bool = False) -> list[Path]:
    """Write the scaled codebook and, beside it, the scaled data, which together measure as `som` and `data` do.

    Returns the paths of the map and the data. A format that keeps the scaling takes both in the one file.
    """
    path = Path(path)
    target = _writable(path, "map")
    if (lost := losses(som, path, scaled=True)) and not lossy:
        raise FormatLoss(path, lost)
    if not lossy and (warning := left_behind(som, path)):
        warnings.warn(warning, stacklevel=2)
    if not target.scaled_data:
        if (som.recipe.climatology and not target.keeps.anomalies) or not target.keeps.keeps_scaling(som):
            som, data = in_scaled_units(som, data)
        write_map(som, path, lossy=True, data=data)
        return [path]
    beside, number = path.with_name(f"{stem_of(path)}-scaled{target.scaled_data}"), 1
    while beside.exists():
        beside = path.with_name(f"{stem_of(path)}-scaled-{(number := number + 1)}{target.scaled_data}")
    som, data = in_scaled_units(som, data)
    write_data(data, beside)
    try:
        write_map(som, path, lossy=True, data=data)
    except BaseException:
        beside.unlink()
        raise
    return [path, beside]


def write_data(data: Any, path: str | Path) -> None:
    """Write a data set. A project that is already at `path` gains it and keeps what it has."""
    path = Path(path)
    writer = _function(_writable(path, "data").data_writer)
    with naming(path):
        writer(as_dataset(data, warn=False), path)


def write_project(project: Project, path: str | Path, *, add: bool = False) -> None:
    """Write a whole project in place of whatever is at `path` or, with `add`, join it to the project there."""
    path = Path(path)
    if suffix_of(path) != PROJECT_SUFFIX:
        raise InputError(f"Cannot write a project to {path.name}. End the name with {PROJECT_SUFFIX}.")
    with naming(path):
        _function("project.adding:add_project" if add else "project.project_writing:write")(project, path)


def _function(name: str) -> Callable[..., Any]:
    module, function = name.split(":")
    return getattr(import_module(f"somviewer.formats.{module}"), function)


def _writable(path: Path, kind: Kind) -> Format:
    allowed = [suffix for each in formats(kind, writing=True) for suffix in each.suffixes]
    if suffix_of(path) not in allowed:
        what = "a map" if kind == "map" else "data"
        raise InputError(f"Cannot write {what} to {path.name}. End the name with one of: {' '.join(allowed)}")
    return FORMATS[suffix_of(path)]


def _read(path: Path, want: Kind | None, options: Mapping[str, Any], name: str | None = None) -> Project:
    """The file's content, in which the wanted data set or map exists and is the active one."""
    with naming(path):
        if path.is_dir() and want != "map":
            return _read_folder(path, {key: value for key, value in options.items() if value is not None}, name)
        if not path.is_file():
            problem = "is a folder. Choose a file in it" if path.is_dir() else "does not exist. Check the path"
            raise InputError(f"{path} {problem}.")
        source = format_of(path)
        if want and want not in source.holds:
            _refuse_kind(path, want)
        if not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Save it again, or use another copy.")
        given = {key: value for key, value in options.items() if value is not None}
        # A rare grey is no code for missing values.
        given = {"missing": ()} | given if "row_shape" in given else given
        if not given.get("lazy", True) and "lazy" not in source.options:
            del given["lazy"]
        for key, allowed in _ARRAY.items():
            if key in given:
                require_one_of(key, given[key], allowed)
        if unknown := sorted(set(given) - {*source.options, "roles", "missing", "row_shape", "diagonals", *_GRID}):
            raise InputError(f"The option {listed(unknown)} does not apply to {path.name}. Leave it out.")
        taken = {key: given.pop(key) for key in source.options if key in given}
        if name is not None and "dataset" in source.options and "dataset" not in taken:
            taken["dataset"], name = name, None
        found = _function(source.reader)(path, **taken, **({"want": want} if source.holds == _BOTH else {}))
        if not isinstance(found, Project):
            found = _alone(
                found, name or joint_name([stem_of(Path(each)) for each in (path, *taken.get("others", ()))])
            )
        elif name is not None:
            found = _activate(found, want, name)
        if want and not (found.datasets if want == "data" else found.maps):
            _refuse_kind(path, want, other=bool(found.datasets or found.maps))
        # A project's columns have their codes already.
        if "missing" in given or not ("missing" in source.options or suffix_of(path) == PROJECT_SUFFIX):
            found = replace(found, datasets=tuple(_coded(data, given.get("missing")) for data in found.datasets))
        return _with_options(found, want, given | {key: taken[key] for key in _GRID if key in taken})


def _read_folder(path: Path, given: dict[str, Any], name: str | None) -> Project:
    if unknown := sorted(set(given) - {"roles", "row_shape"}):
        raise InputError(f"The option {listed(unknown)} does not apply to a folder of pictures. Leave it out.")
    found = _function("geo.image_stacks:read_folder")(path, given.pop("row_shape", None))
    return _with_options(_alone(found, name or path.resolve().name), "data", given)


def _coded(data: Dataset, missing: Declared) -> Dataset:
    if pixel_grid_of(data.columns):
        return _function("geo.rasters.raster_layers:without_no_data")(data, missing)
    return data if data.fields and missing is None else with_missing(data, missing)


def _refuse_kind(path: Path, want: Kind, other: bool = True) -> None:
    wanted, held = ("data", "a map") if want == "data" else ("map", "data")
    advice = f"holds {held} but no {wanted}. Open it as {held}" if other else f"holds no {wanted}. Open another file"
    raise InputError(f"{path.name} {advice}.")


def _alone(found: Dataset | Map, name: str) -> Project:
    if isinstance(found, Map):
        return Project(maps=(found.replace(name=name),))
    return Project(datasets=(found.named(name),))


def _activate(project: Project, want: Kind | None, name: str) -> Project:
    names = distinct_names([each.name for each in (project.datasets if want == "data" else project.maps)])
    if names and name not in names:
        raise InputError(f"There is no {want} named '{name}'. Choose one of {listed(names, 12)}.")
    index = names.index(name) if names else 0
    return replace(project, active_data=index) if want == "data" else replace(project, active_map=index)


def _with_options(project: Project, want: Kind | None, given: Mapping[str, Any]) -> Project:
    """Apply the options that mean the same in every format to the active data set and map."""
    datasets, maps = list(project.datasets), list(project.maps)
    if datasets and given.get("roles"):
        datasets[project.active_data] = datasets[project.active_data].with_roles(given["roles"])
    if datasets and given.get("row_shape") is not None:
        datasets[project.active_data] = datasets[project.active_data].with_row_shape(given["row_shape"])
    if maps and want != "data" and (grid := maps[project.active_map].grid):
        for key in _GRID:
            if given.get(key, getattr(grid, key)) != getattr(grid, key):
                raise InputError(f"The file records its {key} as {getattr(grid, key)}. Leave the option {key} out.")
        if "diagonals" in given:
            graph = replace(grid, diagonals=bool(given["diagonals"]))
            maps[project.active_map] = maps[project.active_map].replace(graph=graph)
    return replace(project, datasets=tuple(datasets), maps=tuple(maps))
