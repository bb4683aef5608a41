import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.columns import Column
from somviewer.core.data.roles import suggest_roles
from somviewer.core.places.ground import Ground, Window
from somviewer.core.places.row_places import Places, places_of
from somviewer.core.places.similarity_colours import similarity_colours


def table(names, size=10):
    random = np.random.default_rng(0)
    return suggest_roles([Column(name, random.uniform(size / 2, size, 20)) for name in names.split(",")])


@pytest.mark.parametrize(
    ("names", "size", "places"),
    [
        ("x,y,depth,pH", 10, "x,y"),
        ("Lat,Long,mag", 10, "Lat,Long"),
        ("decimalLatitude,decimalLongitude,mass", 10, "decimalLatitude,decimalLongitude"),
        ("Longitude (°E),Latitude (°N),Cu", 10, "Longitude (°E),Latitude (°N)"),
        ("POINT_X,POINT_Y,Cu,Zn", 10, "POINT_X,POINT_Y"),
        ("XCOORD,YCOORD,Cu,Zn", 10, "XCOORD,YCOORD"),
        ("Easting,Northing,Cu", 10, "Easting,Northing"),
        ("X,Y,Z,Cu,Zn", 1e6, "X,Y"),
        ("carat,price,x,y,z", 10, ""),
        ("x,y", 10, ""),
        ("x,y,value", 10, ""),
        ("longitude,latitude", 10, ""),
        ("acc_x,acc_y,speed,mass", 10, ""),
        ("lat_accel,long_accel,speed", 10, ""),
        ("long,lat,speed", 1000, ""),
        ("north,south,east,west", 1e6, ""),
        ("x1,x2,x3,y", 10, ""),
    ],
)
def test_coordinates_are_told_from_measurements(names, size, places):
    assert ",".join(column.name for column in table(names, size) if column.role == "place") == places


def test_degrees_are_preferred_and_any_two_columns_can_be_the_place():
    columns = table("X,Y,Latitude,Longitude,Ca,Mg")
    assert [column.role for column in columns] == ["place"] * 4 + ["feature"] * 2
    assert (places_of(columns).names, places_of(columns).is_in_degrees) == (("Longitude", "Latitude"), True)
    data = sv.Dataset(np.eye(4), labels={"name": list("abcd")})
    assert places_of(data.with_roles({"column 2": "place", "column 4": "place"}).columns).names[1] == "column 4"
    with pytest.raises(sv.InputError, match="cannot be a coordinate"):
        data.with_roles({"name": "place"})


def test_sites_across_180_degrees_stay_together_and_to_scale():
    ground = Ground(Places(np.array([178.0, -178, 179, 999]), np.array([58.0, 62, np.nan, 60]), is_in_degrees=True))
    assert np.allclose(ground.bounds, [[177.8, 57.8], [182.2, 62.2]])
    assert np.allclose(ground.size, [2.2, 4.4])


def test_each_cell_shows_the_nearest_site_within_reach():
    x, y = np.random.default_rng(1).integers(0, 40, (2, 30)) + 0.5
    found = Ground(Places(x, y)).stamped_rows(Window(5, 5, 1, 1, 30, 20), np.arange(30), 2.5)
    down, across = np.indices((20, 30)) + 5.5
    gaps = np.hypot(across[..., None] - x, down[..., None] - y)
    assert np.array_equal(found >= 0, gaps.min(2) <= 2.5)
    assert np.array_equal(np.take_along_axis(gaps, found[..., None], 2)[found >= 0, 0], gaps.min(2)[found >= 0])


@pytest.mark.parametrize("shape", ["sheet", "cylinder", "torus"])
def test_neighbours_look_alike_and_no_two_units_the_same(shape):
    som = sv.Map(sv.Grid(12, 16, "hex", shape), np.zeros((192, 2)))
    colours = similarity_colours(som)
    gaps = np.linalg.norm(colours[:, None] - colours, axis=2)
    assert gaps[*som.edges.T].max() < np.median(gaps)
    assert len(np.unique(np.rint(255 * colours), axis=0)) == som.units
