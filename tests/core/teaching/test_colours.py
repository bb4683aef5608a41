import numpy as np
import pytest

from somviewer.core.teaching.colour_quantization import compare_palettes, generated_picture

PICTURE = generated_picture(160, 110)


@pytest.fixture(scope="module")
def results():
    return compare_palettes(PICTURE, 16)


def test_each_pixel_gets_the_nearest_colour_of_the_palette(results):
    for each in results:
        nearest = np.linalg.norm(PICTURE[:, :, None].astype(float) - each.palette, axis=-1).min(-1)
        assert np.linalg.norm(PICTURE.astype(float) - each.pixels, axis=-1) == pytest.approx(nearest)
        assert each.mean_error == pytest.approx(nearest.mean())
        assert each.colour_errors[0] == pytest.approx(nearest[(each.pixels == each.palette[0]).all(-1)].mean())


def test_each_method_does_what_the_window_says(results):
    som, plain, by_error = results
    assert plain.mean_error < min(som.mean_error, by_error.mean_error)
    vivid = compare_palettes(PICTURE, 16, "saturation")[2]
    assert np.ptp(vivid.palette, axis=1).mean() > np.ptp(plain.palette, axis=1).mean()
    colours = som.palette.astype(float)
    beside = np.linalg.norm(np.diff(colours.reshape(4, 4, 3), axis=1), axis=-1).mean()
    assert beside < 0.7 * np.linalg.norm(colours[:, None] - colours, axis=-1).mean()


def test_a_picture_of_one_pixel_keeps_its_colour():
    pixel = np.array([[[10, 200, 30]]], np.uint8)
    assert [each.pixels.tolist() for each in compare_palettes(pixel, 4)] == [pixel.tolist()] * 3
