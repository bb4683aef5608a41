import sys

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.io import savemat

import somviewer as sv
from somviewer.core.places.row_places import pixel_grid_of, places_of
from somviewer.formats.geo.rasters.raster_files import add_rasters
from somviewer.resources import resource
from tests.formats.rasters.scenes import HEIGHT, WIDTH, bands, geo_tags, truth, write_layers, write_tiff


def on_grid(data, name):
    return places_of(data.columns).raster(data.column(name).array())


@pytest.mark.parametrize(
    "layout",
    [{}, {"compression": "lzw"}, {"compression": "zlib", "predictor": True, "tile": (16, 16)}, {"byteorder": ">"}],
)
def test_a_pixel_is_a_row_at_its_middle(tmp_path, layout):
    data = sv.read_data(write_tiff(tmp_path / "scene.tif", bands(), **layout))
    assert data.names == ("band 1", "band 2", "band 3")
    assert np.array_equal(data.values, bands().reshape(-1, 3))
    assert [(column.name, column.array()[WIDTH + 2]) for column in data.with_role("place")] == [
        ("x", 500_075),
        ("y", 6_999_955),
    ]


@pytest.mark.parametrize("planarconfig", ["separate", None])
def test_bands_may_be_planes_or_pages(tmp_path, planarconfig):
    path = write_tiff(tmp_path / "scene.tif", bands().transpose(2, 0, 1), planarconfig=planarconfig)
    assert np.array_equal(sv.read_data(path).values, bands().reshape(-1, 3))


def test_overviews_are_no_bands_and_a_mask_counts(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "scene.tif") as file:
        file.write(bands()[..., 0], metadata=None)
        file.write(truth() != 1, subfiletype=4, photometric="mask", metadata=None)
        file.write(bands()[::2, ::2, 0], subfiletype=1, metadata=None)
    assert np.array_equal(sv.read_data(path).values[:, 0], bands()[truth() != 1, 0])


@pytest.mark.parametrize(("code", "declared"), [(-9999, -9999), (np.nan, "nan"), (-9999, None), (np.inf, None),
                                                (np.finfo("f").min, "-3.4028234663852886e+38"), (0, 0)])  # fmt: skip
def test_no_data_is_left_out_and_a_pixel_with_some_data_stays(tmp_path, code, declared):
    cells = bands()
    cells[:2], cells[5, 5, 1] = code, code
    data = sv.read_data(write_tiff(tmp_path / "scene.tif", cells, declared))
    assert len(data) == (HEIGHT - 2) * WIDTH
    assert np.argwhere(np.isnan(on_grid(data, "band 2")[2:])).tolist() == [[3, 5]]
    assert data.notes[0] == "Left out: 32 of 192 pixels, with no data."


def test_codes_can_be_given_or_refused(tmp_path):
    cells = bands()
    cells[:2], cells[2] = -9999, 0
    path = write_tiff(tmp_path / "scene.tif", cells, -9999)
    assert [len(sv.read_data(path, missing=codes)) // WIDTH for codes in (None, [0], ())] == [10, 9, 12]
    with pytest.raises(sv.InputError, match="Every pixel is no-data"):
        sv.read_data(write_tiff(path, cells[:2], -9999))


def test_a_code_never_takes_a_pixels_place(tmp_path):
    data = sv.read_data(write_tiff(tmp_path / "plain.tif", bands(), tags=[]), missing=[0])
    assert places_of(data.columns).row_at.min() == 0


def test_names_units_and_packing(tmp_path):
    items = {"DESCRIPTION": "R&amp;amp;D", "SCALE": "0.5", "OFFSET": "-1", "UNITTYPE": "nT"}
    metadata = "".join(f'<Item name="{name}" sample="0">{text}</Item>' for name, text in items.items())
    column = sv.read_data(write_tiff(tmp_path / "a.tif", truth(), metadata=metadata)).columns[0]
    assert (column.name, column.unit, set(column.array())) == ("R&D", "nT", {-0.5, 0, 0.5})


def test_degrees_and_pixels_that_are_points(tmp_path):
    tags = geo_tags(10, 60, 0.25, 4326, degrees=True, is_point=True)
    data = sv.read_data(write_tiff(tmp_path / "a.tif", bands(), tags=tags))
    assert (data.column("longitude").array()[1], data.column("latitude").array()[1]) == (10.25, 60)


def test_a_rotated_grid_finds_its_pixels_again(tmp_path):
    matrix = (8.0, 6.0, 0, 1e6, 6.0, -8.0, 0, 2e6, *[0] * 7, 1)
    data = sv.read_data(write_tiff(tmp_path / "a.tif", bands(), tags=[(34264, "d", 16, matrix)]))
    assert (data.column("x").array()[0], data.column("y").array()[0]) == (1e6 + 7, 2e6 - 1)
    assert np.array_equal(on_grid(data, "band 3"), bands()[..., 2])


def test_several_files_are_layers_on_the_commonest_grid(tmp_path):
    paths = write_layers(tmp_path)
    write_tiff(paths[0], tifffile.imread(paths[0]), -9999, geo_tags(top=7_000_003))
    data = sv.read_data(paths)
    assert (data.name, data.names) == ("a and 2 more", ("a", "b", "c"))
    assert np.array_equal(data.values, bands()[2:].reshape(-1, 3))
    assert pixel_grid_of(data.columns).transform[5] == 7_000_000
    assert "'a' lies 0.10 of a pixel off the grid" in data.notes[1]


def test_a_coarser_layer_is_read_at_the_finer_pixels(tmp_path):
    coarse = write_tiff(tmp_path / "coarse.tif", bands()[::2, 4::2, 0], tags=geo_tags(500_120, size=60))
    data = sv.read_data([coarse, write_tiff(tmp_path / "fine.tif", bands())])
    expected = np.pad(bands()[::2, 4::2, 0].repeat(2, 0).repeat(2, 1), ((0, 0), (4, 0)), constant_values=np.nan)
    assert np.array_equal(on_grid(data, "coarse"), expected, equal_nan=True)
    assert data.names[1] == "band 1"


@pytest.mark.parametrize(
    ("tags", "rows", "problem"),
    [(geo_tags(epsg=32635), 12, "coordinate system"), (geo_tags(900_000), 12, "not overlap"), ([], 5, "one size")],
)
def test_layers_that_do_not_fit_are_refused(tmp_path, tags, rows, problem):
    other = write_tiff(tmp_path / "other.tif", bands()[:rows, :, 0], tags=tags)
    with pytest.raises(sv.InputError, match=f"'other' .*{problem}"):
        sv.read_data([*write_layers(tmp_path), other])


def test_a_raster_of_classes_is_a_label_and_can_be_the_target(tmp_path):
    known = truth() * (np.arange(WIDTH) % 2 == 0)
    scene, classes = write_tiff(tmp_path / "scene.tif", bands()), write_tiff(tmp_path / "site_gt.tif", known)
    for data in (sv.read_data([scene, classes]), add_rasters(sv.read_data(scene), [classes])):
        assert (len(data.names), data.column("site_gt").role) == (3, "label")
        assert set(data.labels["site_gt"]) == {"", "1", "2", "3"}
        som = sv.train(data, targets="site_gt")
        assert np.array_equal(som.predict(sv.read_data(scene))["site_gt"].astype(int), truth().ravel())


def test_zero_is_a_class_of_a_mask(tmp_path):
    Image.fromarray(truth() == 1).save(mask := tmp_path / "mask.png")
    data = sv.read_data([write_tiff(tmp_path / "scene.tif", bands()), mask])
    assert np.array_equal(data.labels["mask"], np.where(truth() == 1, "255", "0").ravel())


def test_a_picture_is_upright_and_has_no_transparent_pixels(tmp_path):
    cells = np.dstack([bands().astype(np.uint8), np.where(truth() == 1, 0, 255).astype(np.uint8)])
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(cells).save(tmp_path / "photo.png", exif=exif)
    data = sv.read_data(tmp_path / "photo.png")
    assert data.names == ("red", "green", "blue")
    upright = np.rot90(np.where(truth() == 1, np.nan, cells[..., 1]), -1)
    assert np.array_equal(on_grid(data, "green"), upright, equal_nan=True)


def test_a_world_file_places_a_picture(tmp_path):
    Image.fromarray(truth().astype(np.uint16) * 1000).save(tmp_path / "map.png")
    (tmp_path / "map.pgw").write_text("2\n0\n0\n-2\n101\n499\n")
    data = sv.read_data(tmp_path / "map.png")
    assert [column.array()[1] for column in data.columns] == [1000, 103, 499]
    (tmp_path / "map.pgw").write_text("2 0 0")
    with pytest.raises(sv.InputError, match="six numbers"):
        sv.read_data(tmp_path / "map.png")


def test_the_grid_is_saved_with_the_project(tmp_path):
    data = sv.read_data(write_layers(tmp_path))
    sv.write_data(data, tmp_path / "a.som.h5")
    again = sv.read_data(tmp_path / "a.som.h5")
    assert pixel_grid_of(again.columns) == pixel_grid_of(data.columns) is not None
    assert np.array_equal(on_grid(again, "b"), on_grid(data, "b"), equal_nan=True)


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
@pytest.mark.parametrize("kept", [0.02, 0.6])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, kept):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8)).save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(sv.InputError, match=name):
        sv.read_data(path)


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    path = write_tiff(tmp_path / "a.tif", bands())
    monkeypatch.setitem(sys.modules, "tifffile", None)
    with pytest.raises(sv.InputError, match=r"somviewer\[geo\]"):
        sv.read_data(path)


def test_half_of_indian_pines_predicts_the_rest():
    path = resource("examples", "indian-pines.tif")
    data = sv.read_data(path)
    assert (path.stat().st_size < 2e6, data.values.shape) == (True, (145 * 145, 50))
    known = np.random.default_rng(0).permutation(np.flatnonzero(data.labels["crop"] != ""))
    som, rest = sv.train(data, rows=known[::2], targets="crop"), data.take(known[1::2])
    assert (som.predict(rest)["crop"] == rest.labels["crop"]).mean() >= 0.85


def test_an_array_of_bands_is_asked_about_and_takes_its_classes_along(tmp_path):
    cells, known = bands(), truth() * (np.arange(WIDTH) % 2 == 0)
    cells[0] = -9999
    np.savez(path := tmp_path / "scene.npz", cube=cells, classes=known)
    with pytest.raises(sv.ChoiceNeeded, match="'pixels'"):
        sv.read_data(path)
    data = sv.read_data(path, holds="pixels")
    assert np.array_equal(data.values, cells[1:].reshape(-1, 3))
    assert np.array_equal(data.labels["classes"] == "", known[1:].ravel() == 0)
    assert len(sv.read_data(path, holds="pixels", missing=())) == HEIGHT * WIDTH


def test_the_default_map_does_not_grow_with_the_resolution(tmp_path):
    data = sv.read_data(write_tiff(tmp_path / "fine.tif", bands().repeat(40, 0).repeat(40, 1)))
    assert sv.default_grid(data).units < 1350 < 2700 < sv.default_grid(data.values).units


def test_a_damaged_georeference_is_reported(tmp_path):
    path = write_tiff(tmp_path / "a.tif", bands())
    with tifffile.TiffFile(path) as file:
        start = file.pages[0].tags[33922].offset + 8
    path.write_bytes(path.read_bytes()[:start] + b"\xff" * 4 + path.read_bytes()[start + 4 :])
    assert "damaged" in sv.read_data(path).notes[0]


def test_bands_and_classes_may_come_in_a_matlab_file_each(tmp_path):
    savemat(tmp_path / "site.mat", {"site": bands()})
    savemat(tmp_path / "site_gt.mat", {"site_gt": np.pad(truth()[1:], ((1, 0), (0, 0)))})
    data = sv.read_data([tmp_path / "site.mat", tmp_path / "site_gt.mat"], holds="pixels")
    assert np.array_equal(data.values, bands().reshape(-1, 3))
    assert data.labels["site_gt"].tolist() == [""] * WIDTH + truth()[1:].ravel().astype(str).tolist()
