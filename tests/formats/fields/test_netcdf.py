"""Reading NetCDF files as other programs write them, and writing patterns."""

import pickle
import sys

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.lazy import LazyMatrix
from somviewer.resources import resource

netCDF4 = pytest.importorskip("netCDF4")
WEATHER = resource("examples", "weather-europe.nc")
DAYS = {"units": "days since 2000-01-01"}
USUAL = {
    "time": (np.arange(6), DAYS),
    "lat": ([50, 40, 30], {"units": "degrees_north"}),
    "lon": ([0, 90, 180, 270], {"units": "degrees_east"}),
}


def write(path, values=None, axes=None, *, name="t", kind="NETCDF4", fill=None, mode="w", **attributes):
    """One variable on `axes`, each with its values, or its length, and its attributes. Gives what it stored."""
    axes = USUAL if axes is None else axes
    shape = [own if isinstance(own, int) else len(own) for own, _ in axes.values()]
    values = np.random.default_rng(0).normal(size=shape).astype("f4") if values is None else np.asarray(values)
    with netCDF4.Dataset(path, mode, format=kind) as file:
        for (axis, (own, about)), size in zip(axes.items(), shape, strict=True):
            if axis not in file.dimensions:
                file.createDimension(axis, size)
                if not isinstance(own, int):
                    file.createVariable(axis, "f8", (axis,)).setncatts(about)
                    file[axis][:] = own
        variable = file.createVariable(name, values.dtype, tuple(axes), fill_value=fill)
        variable.set_auto_maskandscale(False)
        variable.setncatts(attributes)
        variable[:] = values.reshape(shape)
    return values.reshape(shape)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.nc"


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_a_time_step_is_a_row_and_cells_count_by_their_area(path, kind):
    values = write(path, kind=kind, units="K")
    data = sv.read_data(path)
    assert (data.row_shape, data.names[3], data.columns[1].unit) == ((3, 4), "t 50N 90W", "K")
    np.testing.assert_array_equal(data.values.reshape(6, 3, 4), values)
    np.testing.assert_array_equal(data.time, np.datetime64("2000-01-01") + np.arange(6).astype("timedelta64[D]"))
    np.testing.assert_allclose(data.mask, np.cos(np.radians([50, 40, 30])).repeat(4))
    assert (sv.read_data(path, area_weights=False).mask == 1).all()


def test_the_pole_has_no_negative_weight(path):
    write(path, axes=USUAL | {"lat": (np.float32([90, 80, 70]), {})})
    assert sv.read_data(path).mask.min() == 0


@pytest.mark.parametrize("valid", [np.float32([150, 350]), np.int16([-15_000, 5000])], ids=["unpacked", "packed"])
def test_packing_fill_values_and_valid_ranges(path, valid):
    stored = np.full(72, 100, "i2")
    stored[12:16] = -32767, 32766, 6000, -14_000
    write(
        path, stored, fill=-32767, missing_value=np.int16(32766), scale_factor=0.01, add_offset=300.0, valid_range=valid
    )
    np.testing.assert_allclose(sv.read_data(path).values[1, :5], [np.nan, np.nan, np.nan, 160, 301])


def test_unsigned_bytes_and_a_missing_value_in_another_precision(path):
    write(path, np.resize(np.int8([-1, 1, -56]), 72), _Unsigned="true")
    assert sv.read_data(path).values[0, :3].tolist() == [255, 1, 200]

    write(path, np.resize(np.float32([1e20, 1, 99, 2, 3]), 72), missing_value=1e20)
    np.testing.assert_array_equal(sv.read_data(path).values[0, :3], [np.nan, 1, 99])


@pytest.mark.parametrize("lazy", [False, True])
def test_land_is_no_feature_and_stays_blank_in_the_patterns(path, lazy):
    values = np.random.default_rng(0).normal(size=(6, 3, 4))
    values[:, 1, 2] = values[0, 0, 0] = -999
    write(path, values, fill=-999)
    data = sv.read_data(path, lazy=lazy)
    assert (len(data.names), data.row_shape, data.missing.tolist()) == (11, (3, 4), [1, 0, 0, 0, 0, 0])
    som = sv.train(data)
    assert np.argwhere(np.isnan(som.recipe.pictures["t"].pictures(som.prototypes[0]))).tolist() == [[1, 2]]


def test_a_cell_that_new_data_never_has_is_missing_but_another_region_is_refused(path, tmp_path):
    values = write(path)
    som = sv.train(sv.read_data(path))
    values[:, 0, 0] = np.nan
    write(tmp_path / "ice.nc", values)
    assert som.evaluate(sv.read_data(tmp_path / "ice.nc")).data.missing.tolist() == [1] * 6
    with pytest.raises(sv.AbsentColumns):
        som.evaluate(sv.read_data(path, region=(0, 100, 0, 90)))


def test_the_order_of_latitudes_longitudes_and_dimensions_does_not_matter(path, tmp_path):
    values = write(path)
    axes = {"lon": ([-180, -90, 0, 90], {}), "time": USUAL["time"], "lat": ([30, 40, 50], {})}
    write(tmp_path / "b.nc", np.roll(values[:, ::-1], 2, 2).transpose(2, 0, 1), axes)
    som = sv.train(first := sv.read_data(path))
    np.testing.assert_array_equal(som.match(sv.read_data(tmp_path / "b.nc")).values, first.values)
    both = sv.read_data([path, tmp_path / "b.nc"])
    np.testing.assert_array_equal(both.values[::2], both.values[1::2])


@pytest.mark.parametrize("west", [0, -180])
@pytest.mark.parametrize(
    ("region", "wanted"),
    [
        ((160, -170), [160, 170, 180, 190]),
        ((160, 190), [160, 170, 180, 190]),
        ((-10, 20), [-10, 0, 10, 20]),
        ((350, 20), [350, 360, 370, 380]),
    ],
)
def test_a_region_may_cross_either_seam(path, west, region, wanted):
    east = west + np.arange(0, 361, 10)
    write(path, np.broadcast_to(east % 360.0, (6, 3, 37)), USUAL | {"lon": (east, {})})
    data = sv.read_data(path, region=(*region, 35, 60))
    assert (data.row_shape, data.fields[0].longitudes.tolist()) == ((2, 4), wanted)
    assert data.values[0, :4].tolist() == [each % 360 for each in wanted]
    assert sv.read_data(path).row_shape == (3, 36)


def test_a_file_that_was_cut_across_a_seam_is_put_together(path):
    write(path, np.broadcast_to([0.0, 10, 340, 350], (6, 3, 4)), USUAL | {"lon": ([0, 10, 340, 350], {})})
    assert sv.read_data(path).values[0, :4].tolist() == [340, 350, 0, 10]


@pytest.mark.parametrize("calendar", ["360_day", "noleap", "365_day", "all_leap", "julian", "standard"])
def test_model_calendars_keep_their_months_and_have_no_gaps(path, tmp_path, calendar):
    about = {"units": "days since 2098-12-01", "calendar": calendar}
    days = np.arange(0, 2300, 0.5)
    write(path, axes=USUAL | {"time": (days, about)})
    data, dates = sv.read_data(path), netCDF4.num2date(days, **about)
    assert (np.diff(data.time) > np.timedelta64(0, "s")).all()
    for own, date in zip(data.time.tolist(), dates, strict=True):
        assert (own.year, own.month) == (date.year, date.month)
        assert (own.day, own.hour) == (date.day, date.hour) or ((own.month, own.day) >= (2, 28) and own.month == 2)
    ev = sv.train(data, epochs=2).evaluate(data)
    assert (sv.transitions(ev).gaps, sv.transitions(ev).counts.sum()) == (0, len(days) - 1)
    sv.write_patterns(ev.map, tmp_path / "out.nc", ev)
    with netCDF4.Dataset(tmp_path / "out.nc") as file:
        written = netCDF4.num2date(file["time"][:], file["time"].units, file["time"].calendar)
    assert list(map(str, written)) == list(map(str, dates))


@pytest.mark.parametrize(
    ("about", "times", "first"),
    [
        ({"units": "hours since 1-1-1 00:00:0.0"}, 17_067_072 + 24 * np.arange(6), "1948-01-01"),
        ({"units": "months since 1960-01-01", "calendar": "360"}, 12.5 + np.arange(6), "1961-01-16"),
        ({"units": "day as %Y%m%d.%f"}, 19790301 + np.arange(6), "1979-03-01"),
        ({"units": "seconds since 1970-01-01T00:00:00Z"}, 86_400 * np.arange(6), "1970-01-01"),
    ],
)
def test_ways_to_count_time(path, about, times, first):
    write(path, axes=USUAL | {"time": (times, about)})
    assert sv.read_data(path).time[0] == np.datetime64(first)


def test_a_time_that_is_no_date_stays_a_number(path):
    write(path, axes=USUAL | {"time": (np.arange(6), {"units": "ka BP"})})
    assert sv.read_data(path).time.tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(sv.InputError, match="no dates"):
        sv.read_data(path, season="DJF")


def test_a_monthly_mean_stamped_with_its_end_keeps_its_month(path):
    ends = np.array([0, 31, 60, 91, 121, 152, 182])
    write(path, axes=USUAL | {"time": (ends[1:], DAYS | {"bounds": "edges"})})
    write(path, np.column_stack([ends[:-1], ends[1:]]), {"time": (6, {}), "two": (2, {})}, name="edges", mode="a")
    assert [each.month for each in sv.read_data(path).time.tolist()] == [1, 2, 3, 4, 5, 6]


def test_variables_and_levels_are_asked_for(path):
    axes = {"time": USUAL["time"], "lev": ([850, 500], {"units": "hPa"}), **USUAL}
    heights, plain = write(path, axes=axes, name="z"), write(path, mode="a")
    write(path, axes={key: USUAL[key] for key in ("lat", "lon")}, name="land", mode="a")
    for options, choices in (({}, {"variable": ["z", "t"]}), ({"variable": "z"}, {"level": [850, 500]})):
        with pytest.raises(sv.ChoiceNeeded) as raised:
            sv.read_data(path, **options)
        assert raised.value.choices == choices
    data = sv.read_data(path, variable=["z", "t"], level=[500, 850])
    assert [each.title for each in data.fields] == ["z at 500 hPa", "z at 850 hPa", "t"]
    np.testing.assert_array_equal(
        data.values.reshape(6, *data.row_shape), np.stack([heights[:, 1], heights[:, 0], plain], 1)
    )


def test_the_members_of_an_ensemble_are_rows_and_follow_only_themselves(path):
    values = write(path, axes={"member": ([1, 2], {}), **USUAL})
    data = sv.read_data(path)
    assert data.labels["member"].tolist() == [1, 2] * 6
    np.testing.assert_array_equal(data.values, values.swapaxes(0, 1).reshape(12, 12))
    steps = sv.transitions(sv.train(data).evaluate(data))
    assert (steps.by, steps.counts.sum()) == ("member", 10)


def test_files_join_along_time_and_across_variables(tmp_path):
    def part(name, days, variable="t", **attributes):
        values = np.broadcast_to(np.array(days, float)[:, None, None], (len(days), 3, 4))
        write(tmp_path / name, values, USUAL | {"time": (days, DAYS)}, name=variable, **attributes)
        return tmp_path / name

    paths = [part("late.nc", [3, 4, 5]), part("early.nc", [0, 1, 2]), part("u.nc", [1, 2, 3, 4, 9], "u")]
    data = sv.read_data(paths, variable=["t", "u"])
    assert data.values[:, [0, -1]].tolist() == [[day, day] for day in (1, 2, 3, 4)]
    assert data.labels["file"].tolist() == ["early", "early", "late", "late"]
    assert "2 time steps" in data.notes[0]
    with pytest.raises(sv.InputError, match="differ in their units"):
        sv.read_data([paths[0], part("c.nc", [7], units="degC")])
    write(tmp_path / "far.nc", axes=USUAL | {"lat": ([1, 2, 3], {})})
    with pytest.raises(sv.InputError, match="different grids"):
        sv.read_data([paths[0], tmp_path / "far.nc"])


def test_a_curvilinear_grid(path):
    axes = {"time": USUAL["time"], "y": (5, {}), "x": (6, {})}
    y, x = np.mgrid[:5, :6].astype(float)
    write(path, np.broadcast_to(40 + y + x / 2, (6, 5, 6)), axes, coordinates="nav_lat nav_lon")
    for name, values in (("nav_lat", 40 + y + x / 2), ("nav_lon", (178 + x + 180) % 360 - 180)):
        write(path, values, {key: axes[key] for key in "yx"}, name=name, mode="a")
    data = sv.read_data(path, region=(179, -178, 42, 44))
    assert sorted(data.values[0]) == sorted((40 + y + x / 2)[(abs(y + x / 2 - 3) <= 1) & (x >= 1) & (x <= 4)])
    assert sv.read_data(path).row_shape == (5, 6)


def test_stations_and_a_plain_series_have_no_shape(path):
    values = write(path, axes={"time": USUAL["time"], "station": ([7, 9], {})})
    write(path, axes={"time": USUAL["time"]}, name="index", mode="a")
    data = sv.read_data(path, variable=["t", "index"])
    assert (data.names, data.row_shape) == (("t 7", "t 9", "index"), None)
    np.testing.assert_array_equal(data.values[:, :2], values)


def test_read_in_chunks_it_gives_the_same_map(tmp_path):
    options = {"variable": ["msl", "z500"], "season": "NDJFM", "region": (0, 20, 35, 55), "thin": 2}
    whole, lazy = (sv.read_data(WEATHER, lazy=each, **options) for each in (False, True))
    assert isinstance(lazy.values, LazyMatrix) and whole.row_shape == (2, 5, 5)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(lazy.values))[[300, 2, 7]], whole.values[[300, 2, 7]])
    maps = [sv.train(data, anomalies="month", epochs=3) for data in (whole, lazy)]
    np.testing.assert_allclose(maps[0].codebook, maps[1].codebook, atol=1e-9)
    sv.write_map(maps[1], tmp_path / "p.som.h5", data=maps[1].match(lazy))
    np.testing.assert_allclose(sv.read_data(tmp_path / "p.som.h5").values[:], whole.values, rtol=1e-6)


def test_a_file_that_changes_under_lazy_data_is_noticed(path):
    write(path)
    data = sv.read_data(path, lazy=True)
    write(path.with_name("new.nc"), np.zeros(72))
    path.with_name("new.nc").replace(path)
    with pytest.raises(sv.InputError, match="has changed"):
        data.values[:2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"variable": "rain"}, "no variable 'rain'"), ({"level": 500}, "no levels"), ({"region": (1, 2)}, "west, east"),
        ({"region": (0, 90, 60, 30)}, "south to north"), ({"region": (0, 90, -20, 0)}, "30N to 50N"),
        ({"season": "JJA"}, "Its months are Jan"), ({"season": "winter"}, "initials"), ({"thin": 0}, "at least 1"),
    ],
)  # fmt: skip
def test_bad_choices_are_explained(path, options, words):
    write(path)
    with pytest.raises(sv.InputError, match=words):
        sv.read_data(path, **options)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.98])
def test_a_file_cut_short_is_refused(path, kind, kept):
    write(path, axes=USUAL | {"time": (np.arange(900), DAYS)}, kind=kind)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(sv.InputError, match=r"a\.nc is damaged"):
        sv.read_data(path)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"])
@pytest.mark.parametrize("names", ["t", "tu"])
def test_a_file_of_records_is_read_whole_or_refused(path, kind, names):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for name, size in (("time", None), ("y", 3), ("x", 3)):
            file.createDimension(name, size)
        for name in names:
            file.createVariable(name, "i2", ("time", "y", "x"))[:] = np.arange(45).reshape(5, 3, 3)
    assert sv.read_data(path, variable="t").values.ravel().tolist() == list(range(45))
    whole = path.read_bytes()
    # The second claims two billion dimensions.
    for damaged in (whole[:-4], whole[:12] + b"\x7f" * 8 + whole[20:]):
        path.write_bytes(damaged)
        with pytest.raises(sv.InputError, match="damaged"):
            sv.read_data(path, variable="t")


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "netCDF4", None)
    with pytest.raises(sv.InputError, match=r"somviewer\[geo\]"):
        sv.read_data(WEATHER)


def test_patterns_and_each_days_unit_are_written(tmp_path):
    data = sv.read_data(WEATHER, variable=["msl", "z500"])
    som = sv.train(data, anomalies="mean", epochs=3)
    sv.write_patterns(som, tmp_path / "p.nc", data)
    with netCDF4.Dataset(tmp_path / "p.nc") as file:
        assert (file["msl"].dimensions, file["msl"].units) == (("unit", "lat", "lon"), "Pa")
        np.testing.assert_array_equal(file["z500"][:].reshape(12, -1), som.prototypes[:, 221:])
        np.testing.assert_array_equal(file["bmu"][:], som.evaluate(data).bmu)
        assert (file["time"][0], file["lon"][0], file["frequency"][:].sum()) == (10957, -10, pytest.approx(1))
    assert sv.read_data(tmp_path / "p.nc", variable="msl").names == data.names[:221]
    with pytest.raises(sv.InputError, match="no shape"):
        sv.write_patterns(sv.train(np.eye(4)), tmp_path / "p.nc")


def test_a_project_keeps_the_shape_and_the_climatology(tmp_path):
    data = sv.read_data(WEATHER, variable="msl")
    som = sv.train(data, anomalies="month", epochs=3)
    sv.write_map(som, tmp_path / "p.som.h5", data=data)
    project = sv.read_project(tmp_path / "p.som.h5")
    assert project.maps[0].recipe.row_shape == project.datasets[0].row_shape == (13, 17)
    np.testing.assert_array_equal(project.maps[0].evaluate(project.datasets[0]).distance, som.evaluate(data).distance)
    with pytest.raises(sv.FormatLoss, match="climatology"):
        sv.write_map(som, tmp_path / "m.mat")


@pytest.mark.parametrize("name", ["m.mat", "m.csv"])
@pytest.mark.filterwarnings("ignore:.*cannot keep the shape")
def test_the_scaled_map_and_data_measure_alike_in_other_formats(tmp_path, name):
    data = sv.read_data(WEATHER, variable="msl", thin=4)
    som = sv.train(data, anomalies="month", epochs=3)
    paths = sv.write_scaled(som, data, tmp_path / name)
    rows = sv.read_data(paths[-1])
    if name == "m.mat":
        np.testing.assert_allclose(sv.read_map(paths[0]).evaluate(rows).distance, som.evaluate(data).distance, 1e-5)
    assert abs(rows.values.mean()) < 1e-3


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
@pytest.mark.parametrize("name", ["caf\udce9", "café 天気"])
def test_a_name_may_be_in_any_encoding(tmp_path, name):
    values = write(tmp_path / "a.nc")
    (folder := tmp_path / name).mkdir()
    data = sv.read_data((tmp_path / "a.nc").rename(folder / f"{name}.nc"))
    np.testing.assert_array_equal(data.values[:], values.reshape(6, -1))
    sv.write_patterns(som := sv.train(data), folder / "patterns.nc", data)
    sv.write_project(sv.Project((data,), (som,)), folder / "p.som.h5")
    assert sv.read_project(folder / "p.som.h5").datasets[0].values[:].shape == (6, 12)
    assert (folder / "patterns.nc").stat().st_size
