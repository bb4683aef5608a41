import numpy as np
import pytest
from PIL import Image, ImageSequence

from somviewer.core.errors import InputError
from somviewer.core.progress import Cancelled, observing
from somviewer.workspace.teaching.image_files import LONGEST_SIDE, read_picture, write_animation


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("RGB", (10, 20, 30), "png", [10, 20, 30]),
        ("RGBA", (10, 20, 30, 0), "png", [255] * 3),
        ("L", 77, "bmp", [77] * 3),
        ("I;16", 77 * 257, "png", [77] * 3),
        ("CMYK", (255, 0, 0, 0), "tif", [0, 255, 255]),
    ],
)
def test_any_mode_is_read_as_it_looks(tmp_path, mode, colour, suffix, expected):
    Image.new(mode, (2 * LONGEST_SIDE, 4), colour).save(path := tmp_path / f"picture.{suffix}")
    pixels = read_picture(path)
    assert pixels.shape == (2, LONGEST_SIDE, 3)
    assert (pixels == expected).all()


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (30, 10)).save(tmp_path / "photo.jpg", exif=exif)
    assert read_picture(tmp_path / "photo.jpg").shape == (30, 10, 3)


def test_a_bad_file_is_named_with_its_fault(tmp_path, monkeypatch):
    (tmp_path / "text.png").write_text("a,b\n1,2\n")
    Image.effect_noise((200, 200), 50).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:5000])
    for name, fault in (("text.png", "not a picture"), ("cut.png", "damaged"), ("absent.png", "No such file")):
        with pytest.raises(InputError, match=f"{name}.*{fault}"):
            read_picture(tmp_path / name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(InputError, match="too many pixels"):
        read_picture(tmp_path / "whole.png")


def frame(index):
    pixels = np.full((8, 8, 3), 255, np.uint8)
    pixels[4, index] = 200, 0, 0
    return pixels


@pytest.mark.parametrize("name", ["run.gif", "run.png", "run.apng"])
def test_an_animation_holds_its_frames(tmp_path, name):
    write_animation(tmp_path / name, frame, 5)
    with Image.open(tmp_path / name) as opened:
        assert opened.format == ("GIF" if name == "run.gif" else "PNG")
        frames = [np.asarray(each.convert("RGB")) for each in ImageSequence.Iterator(opened)]
    assert np.array_equal(frames, [frame(index) for index in range(5)])


def test_stopping_while_it_is_written_keeps_the_old_file(tmp_path):
    def stop_late(fraction):
        if fraction > 0.8:
            raise Cancelled

    (path := tmp_path / "run.gif").write_text("old")
    with observing(stop_late), pytest.raises(Cancelled):
        write_animation(path, frame, 5)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
