"""Stacks of pictures, and a table's columns as a picture."""

import numpy as np
import pytest
from PIL import Image

import somviewer as sv

PICTURES = np.random.default_rng(0).integers(0, 256, (30, 4, 6)).astype(np.uint8)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("order", "CF")
def test_a_3d_array_is_a_stack_only_when_the_user_says_so(tmp_path, lazy, order):
    np.save(path := tmp_path / "a.npy", np.array(PICTURES, order=order))
    with pytest.raises(sv.ChoiceNeeded, match="holds"):
        sv.read_data(path)
    data = sv.read_data(path, holds="pictures", lazy=lazy)
    np.testing.assert_array_equal(data.values[:].reshape(-1, *data.row_shape), PICTURES)
    assert sv.read_map(path, lattice="rect").grid == sv.Grid(30, 4, "rect")


def test_colour_pictures_need_no_question_and_take_the_labels_beside_them(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.stack([PICTURES] * 3, -1), y=np.arange(30) % 3)
    data = sv.read_data(tmp_path / "a.npz")
    assert (data.row_shape, data.labels["y"][:4].tolist()) == ((4, 6, 3), [0, 1, 2, 0])


def test_a_rare_grey_is_no_code_for_missing(tmp_path):
    pictures = np.zeros((40, 3, 3)) + np.arange(40)[:, None, None] % 5
    pictures[:3, 0, 0] = 99
    np.save(tmp_path / "a.npy", pictures)
    np.savetxt(tmp_path / "a.csv", pictures.reshape(40, 9), "%d", ",")
    assert not sv.read_data(tmp_path / "a.npy", holds="pictures").missing.any()
    assert not sv.read_data(tmp_path / "a.csv", row_shape=(3, 3)).missing.any()


def test_a_folder_gives_a_row_per_picture_and_its_subfolders_as_a_label(tmp_path):
    for index, picture in enumerate(PICTURES[:6]):
        (folder := tmp_path / "ab"[index // 3]).mkdir(exist_ok=True)
        Image.fromarray(picture).save(folder / f"{index}.png")
    Image.new("L", (60, 60), 7).save(tmp_path / "b" / "large.png")
    (tmp_path / "a" / "._0.png").write_text("not a picture")
    (tmp_path / "notes.txt").write_text("neither")
    data = sv.read_data(tmp_path)
    assert (data.row_shape, "".join(data.labels["folder"]), data.labels["file"][-1]) == ((4, 6), "aaabbbb", "large.png")
    np.testing.assert_array_equal(data.values, [*PICTURES[:6].reshape(6, -1), [7] * 24])
    assert "1 picture" in data.notes[0]
    assert sv.read_data(tmp_path, row_shape=(2, 2, 3)).values.shape == (7, 12)
    (tmp_path / "bad.png").write_text("not a picture")
    with pytest.raises(sv.InputError, match=r"bad\.png is damaged"):
        sv.read_data(tmp_path)


def test_large_photographs_are_scaled_down(tmp_path):
    for index in range(2):
        Image.new("RGB", (640, 480), (200, 100 * index, 0)).save(tmp_path / f"{index}.jpg")
    data = sv.read_data(tmp_path)
    assert data.row_shape == (48, 64, 3)
    np.testing.assert_allclose(data.values[1, :3], [200, 100, 0], atol=3)


def test_the_pixels_among_a_tables_columns_are_found_by_their_names_or_by_the_first():
    names = ["age", *(f"pixel_{y}_{x}" for y in range(4) for x in range(6)), "score"]
    table = sv.Dataset(np.column_stack([np.arange(30), PICTURES.reshape(30, -1), np.ones(30)]), names)
    for data in (table.with_row_shape((4, 6)), table.with_row_shape((4, 6), "pixel_0_0")):
        som = sv.train(data)
        assert (som.grid.lattice, som.recipe.row_shape) == ("rect", (4, 6))
        np.testing.assert_array_equal(som.recipe.pictures["picture"].pictures(table.values), PICTURES)
    assert len(set(som.scaling.linear[1][1:-1])) == 1 != len(set(som.scaling.linear[1]))
    np.testing.assert_array_equal(som.evaluate(table).bmu, som.evaluate(data).bmu)
    assert data.with_row_shape(None).row_shape is None
    for shape, words in (((5, 5), "first pixel"), ((9, 9), "81 pixels"), ((24,), "height x width"), ("4x6", "such as")):
        with pytest.raises(sv.InputError, match=words):
            table.with_row_shape(shape)
