import numpy as np
import pytest

from somviewer.core.teaching.colour_quantization import compare_palettes, generated_picture, vivid_spot

PICTURE = generated_picture(160, 110)


@pytest.fixture(scope="module")
def results():
    return compare_palettes(PICTURE, 16)


def test_each_pixel_gets_the_nearest_colour_of_the_palette(results):
    for each in results:
        nearest = np.linalg.norm(PICTURE[:, :, None].astype(float) - each.palette, axis=-1).min(-1)
        assert np.linalg.norm(PICTURE.astype(float) - each.pixels, axis=-1) == pytest.approx(nearest)
        assert each.mean_error == pytest.approx(nearest.mean())
        assert each.worst_error == pytest.approx(np.sort(nearest, axis=None)[-176:].mean())


def test_each_method_does_what_the_window_says():
    som, plain, vivid = compare_palettes(picture := generated_picture(), 16)
    by_error = compare_palettes(picture, 16, "error")[2]
    assert plain.mean_error < min(som.mean_error, vivid.mean_error, by_error.mean_error)
    assert vivid.vivid_error < 0.7 * plain.vivid_error
    assert by_error.worst_error < plain.worst_error
    colours = som.palette.astype(float)
    beside = np.linalg.norm(np.diff(colours.reshape(4, 4, 3), axis=1), axis=-1).mean()
    assert beside < 0.7 * np.linalg.norm(colours[:, None] - colours, axis=-1).mean()


def test_the_inset_holds_the_vivid_pixels():
    picture = np.full((100, 200, 3), 90, np.uint8)
    picture[80:96, 5:25] = 250, 0, 0
    left, top, width, height = vivid_spot(picture)
    assert (picture[top : top + height, left : left + width, 0] == 250).sum() == 320
    assert (width, height, vivid_spot(picture[:1, :1])) == (40, 20, (0, 0, 1, 1))


def test_a_picture_of_one_pixel_keeps_its_colour():
    pixel = np.array([[[10, 200, 30]]], np.uint8)
    assert [each.pixels.tolist() for each in compare_palettes(pixel, 4)] == [pixel.tolist()] * 3
