"""Reading a picture and writing an animation, through Pillow."""

from collections.abc import Callable
from io import BufferedWriter, FileIO, UnsupportedOperation
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from somviewer.core.progress import report, stage
from somviewer.formats.atomic import replacing
from somviewer.formats.geo.rasters.photos import PICTURE_FORMATS, decoding

PICTURES = (("Pictures", list(PICTURE_FORMATS)), ("All files", [""]))
ANIMATIONS = (("GIF animation", [".gif"]), ("Animated PNG", [".png", ".apng"]))
LONGEST_SIDE = 1200
# In milliseconds: how long the first frame, the last and each of the others is shown.
_FIRST, _LAST, _BETWEEN = 800, 2000, 80


def read_picture(path: Path) -> np.ndarray:
    """Height x width x 3 bytes: upright, on white where it is transparent, and no larger than `LONGEST_SIDE`."""
    with decoding(path) as opened:
        opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        picture = ImageOps.exif_transpose(opened)
        # Nearest pixels keep the picture's own colours, where averaging would mix new ones.
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.NEAREST, reducing_gap=None)
        if picture.mode.startswith(("I", "F")):
            levels = np.nan_to_num(np.asarray(picture, float))
            white = 65535 if picture.mode.startswith("I;16") else levels.max() or 1
            picture = Image.fromarray(np.rint(np.clip(levels / white, 0, 1) * 255).astype(np.uint8))
        paper = Image.new("RGBA", picture.size, "white")
        return np.asarray(Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB"))


def write_animation(path: Path, draw: Callable[[int], np.ndarray], count: int) -> None:
    """A looping GIF or, for any other suffix, animated PNG. `draw(i)` gives frame i as height x width x 3 bytes."""
    kind = "GIF" if path.suffix.lower() == ".gif" else "PNG"
    with stage(0, 0):
        palette = _palette([draw(index) for index in (0, count // 2, count - 1)]) if kind == "GIF" else None
    frames = []
    for index in range(count):
        with stage(0.7 * index / count, 0.7 * (index + 1) / count):
            report(0)
            picture = Image.fromarray(draw(index))
        frames.append(picture.quantize(palette=palette, dither=Image.Dither.NONE) if palette else picture)
    durations = [_FIRST, *[_BETWEEN] * (count - 2), _LAST]
    with replacing(path) as scratch, _StoppableFile(FileIO(scratch, "wb")) as target:
        frames[0].save(
            target, kind, save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=False
        )


def _palette(frames: list[np.ndarray]) -> Image.Image:
    """One palette for all frames, or what stands still would flicker. The background, at the corner, stays exact."""
    pixels = np.concatenate(frames)
    palette = Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE)
    colours = np.array(palette.getpalette(), np.uint8).reshape(-1, 3)
    colours[np.abs(colours - pixels[0, 0].astype(int)).max(1) < 8] = pixels[0, 0]
    palette.putpalette(colours.tobytes())
    return palette


class _StoppableFile(BufferedWriter):
    """A file whose every write gives the user a chance to stop Pillow."""

    def write(self, content: Any) -> int:
        report(0.85)
        return super().write(content)

    def fileno(self) -> int:
        # Given the descriptor, Pillow would write past `write`.
        raise UnsupportedOperation
