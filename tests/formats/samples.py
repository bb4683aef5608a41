"""Sample files and objects that the tests of several formats share."""

import json
from pathlib import Path

import numpy as np

import somviewer as sv
from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.records import Limits, Training
from somviewer.core.settings import ImportedSettings

FILES = Path(__file__).parents[1] / "data" / "files"


def expected(name):
    return json.loads((FILES / f"{name}.expected.json").read_text(encoding="utf-8"))


def written(folder, name, text):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def numbers(*shape):
    """Numbers with many digits, which are the same on every platform."""
    return (np.arange(np.prod(shape)) * 7919 % 1009 / 97 - 3).reshape(shape)


def data():
    values = numbers(40, 3)
    values[3, 1] = values[5] = np.nan
    values[7, [0, 2]] = np.nan
    return sv.Dataset(values, ["flow rate", "größe", "pH"], {"kind": ["a", "", "ü", "b"] * 10, "site": ["p", "q"] * 20})


def som(grid=None, **changes):
    grid = grid or sv.Grid(4, 3)
    labels = [("one", "two"), *[()] * (grid.units - 2), ("läst",)]
    return sv.Map(grid, numbers(grid.units + 1, 3)[1:] / 3, names=data().names, labels=labels).replace(**changes)


def scaling():
    chain = (Step("log", [-3]), Step("range", [0, 2.5]))
    return Scaling(((Step("zscore", [2, 3]),), chain, (Step("histogram", [-3, 0, 1, 8]),)))


def project():
    """A project with every kind of column, map and setting."""
    table = sv.Dataset.from_columns(
        [
            Column("id", Categories.of(["b", "", "a\0\n=ü😀", "b"]), "label"),
            Column("x", np.array([1, np.nan, 3, 0.1], np.float32), unit="°C"),
            Column(
                "when", np.array(["2024-02-29T10:00", "NaT", "1900-01-01", "2100-01-01"], "M8[ms]"), "time", "dates"
            ),
            Column("y", np.array([4, 5, 6, 7], np.float32)),
            Column("year", np.array([2001.0, 2002, np.nan, 2004]), "ignored", "years"),
            Column("blank", Categories.of([""] * 4), "ignored"),
        ],
        name="plant / 1",
        notes=["Left out a totals row."],
    )
    settings = {"radius": (3.0, 1.0), "radii": [3, 2], "init": numbers(12, 3), "seed": 2**70, "scaling": None}
    settings["more"] = {"array": "text", "weights": np.arange(3)}
    trained = som(
        sv.Grid(4, 3, "rect", "torus", True),
        mask=[1, 0, 2.5],
        scaling=scaling(),
        training=Training(ImportedSettings(settings), data_hashes=("abc",), partial=True),
        limits=Limits(1.25),
        name="first",
    )
    mesh = sv.Map(Mesh(numbers(4, 2), np.array([[0, 1, 2], [1, 2, 3]])), numbers(4, 2), name="grown")
    loose = sv.Map(Mesh(numbers(3, 2), np.empty((0, 2), int)), numbers(3, 1), name="loose")
    view = {"tab": "hits", "selection": [1, 2], "zoom": {"x": 0.5}}
    return sv.Project((table, data().with_roles({"kind": "feature"})), (trained, mesh, loose), 1, 2, view)


def described(value):
    """Any part of a project as plain values that compare exactly."""
    if isinstance(value, sv.Dataset):
        return described([value.name, value.notes, value.names, value.values[:], value.columns])
    if isinstance(value, Column):
        return described([value.name, value.role, value.reason, value.unit, value.weight, value.array()])
    if hasattr(value, "__dataclass_fields__"):
        return {name: described(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, repr(value.tolist())
    if hasattr(value, "items"):
        return {key: described(each) for key, each in value.items()}
    return type(value)(map(described, value)) if isinstance(value, list | tuple) else value


def assert_same_measures(first, first_data, second, second_data):
    a, b = first.evaluate(first_data), second.evaluate(second_data)
    np.testing.assert_array_equal(a.bmu, b.bmu)
    np.testing.assert_allclose(a.distance, b.distance, 1e-9, 1e-12)
    np.testing.assert_allclose([a.topographic_error, a.goodness], [b.topographic_error, b.goodness], 1e-9)
