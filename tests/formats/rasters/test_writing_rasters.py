import numpy as np
import pytest
import tifffile

import somviewer as sv
from somviewer.cli import main
from somviewer.core.palettes import channels, deep_segment_colour
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.resources import resource
from tests.formats.rasters.scenes import HEIGHT, WIDTH, bands, truth, write_layers, write_tiff


@pytest.fixture
def ev(tmp_path):
    data = sv.read_data([*write_layers(tmp_path), write_tiff(tmp_path / "classes.tif", truth() * 10)])
    return sv.segment(sv.train(data, targets="classes"), data, 3).evaluate(data)


def test_all_results_lie_on_the_original(ev, tmp_path):
    sv.write_raster(ev, path := tmp_path / "out.tif")
    with tifffile.TiffFile(path) as new, tifffile.TiffFile(tmp_path / "a.tif") as old:
        assert all(new.pages[0].tags[code].value == old.pages[0].tags[code].value for code in (33550, 33922, 34735))
        cells = new.asarray()
    assert cells.shape == (HEIGHT, WIDTH, 6)
    assert np.isnan(cells[:2]).all()
    expected = [ev.segment + 1, ev.bmu, ev.distance, ev.is_topographic_error, truth()[2:].ravel() * 10]
    assert np.allclose(cells[2:, :, :5].reshape(-1, 5).T, expected)
    assert [column.name for column in sv.read_data(path).columns if column.role != "place"] == [
        *("bmu", "quantization_error", "confidence_classes", "segment", "topographic_error", "predicted_classes")
    ]
    assert sv.read_data([tmp_path / "a.tif", path]).names == ("a",)


def test_segments_alone_have_their_colours_and_names(ev, tmp_path):
    ev = ev.on(ev.map.with_segment_names({1: "Gneiß <&> Granit"}))
    sv.write_raster(ev, path := tmp_path / "out.tif", "segment")
    with tifffile.TiffFile(path) as file:
        cells, table = file.asarray(), file.pages[0].colormap
    assert (cells.dtype, set(cells[:2].ravel())) == (np.uint8, {255})
    assert len({*zip(cells[2:].ravel(), truth()[2:].ravel(), strict=True)}) == 3
    assert tuple(table[:, 2] // 257) == channels(deep_segment_colour(1))
    names = sv.read_data([tmp_path / "a.tif", path]).labels["out"]
    assert np.array_equal(names, np.array(ev.map.segments.names)[ev.segment])


def test_map_colours_are_a_picture_that_is_clear_where_there_is_no_data(ev, tmp_path):
    sv.write_raster(ev, path := tmp_path / "out.tif", "map_colours")
    again = sv.read_data(path)
    assert (again.names, len(again)) == (("red", "green", "blue"), len(ev.data))
    assert len(np.unique(again.values, axis=0)) == np.count_nonzero(ev.hits)


def test_a_raster_of_several_tiles_and_no_georeference(tmp_path):
    cells = np.tile(bands(), (25, 20, 1))
    data = sv.read_data(write_tiff(tmp_path / "wide.tif", cells, tags=[]))
    ev = sv.train(data, sv.Grid(3, 3), epochs=2).evaluate(data)
    sv.write_raster(ev, tmp_path / "out.tif", ["bmu"])
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif").ravel(), ev.bmu)
    assert pixel_grid_of(sv.read_data(tmp_path / "out.tif").columns) == pixel_grid_of(data.columns)


def test_what_cannot_be_written_is_refused(ev, tmp_path):
    with pytest.raises(sv.InputError, match="'predicted_classes'"):
        sv.write_raster(ev, tmp_path / "out.tif", ["segment", "map_colours"])
    with pytest.raises(sv.InputError, match=r"End the name in \.tif"):
        sv.write_raster(ev, tmp_path / "out.png")
    iris = sv.read_data(resource("examples", "iris.csv"))
    with pytest.raises(sv.InputError, match="no place"):
        sv.write_raster(sv.train(iris).evaluate(iris), tmp_path / "out.tif")
    assert not list(tmp_path.glob("*out*"))


def test_the_command_line_makes_a_segment_raster_and_spares_its_inputs(tmp_path, capsys):
    layers, project, out = [*map(str, write_layers(tmp_path))], str(tmp_path / "a.som.h5"), tmp_path / "out.tif"
    assert main(["train", *layers, "-o", project]) == 0
    assert main(["quality", project, *layers, "--raster", str(out), "--band", "segment"]) == 0
    assert len({*zip(tifffile.imread(out)[2:].ravel(), truth()[2:].ravel(), strict=True)}) == 3
    assert main(["quality", project, *layers, "--raster", layers[2]]) != 0
    assert "also an input" in capsys.readouterr().err
