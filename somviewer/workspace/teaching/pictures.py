"""Reading a picture and writing an animation, through Pillow."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from somviewer.core.errors import InputError
from somviewer.core.progress import report, stage
from somviewer.formats.atomic import replacing

_FORMATS = {"PNG": ".png", "JPEG": ".jpg .jpeg", "WEBP": ".webp", "TIFF": ".tif .tiff", "BMP": ".bmp", "GIF": ".gif"}
PICTURES = (("Pictures", " ".join(_FORMATS.values()).split()), ("All files", [""]))
ANIMATIONS = (("GIF animation", [".gif"]), ("Animated PNG", [".png", ".apng"]))
LONGEST_SIDE = 1200
# In milliseconds: how long the first frame, the last and each of the others is shown.
_FIRST, _LAST, _BETWEEN = 800, 2000, 80


def read_picture(path: Path) -> np.ndarray:
    """Height x width x 3 bytes: upright, on white where it is transparent, and no larger than `LONGEST_SIDE`."""
    try:
        with Image.open(path, formats=list(_FORMATS)) as opened:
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
    except UnidentifiedImageError as error:
        raise InputError(
            f"{path.name} is not a picture that somviewer can read. Choose a PNG, JPEG, WebP, TIFF, BMP or GIF file."
        ) from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} has too many pixels to open. Save a smaller copy, and open that.") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise InputError(f"Cannot read {path.name}: {cause}. Choose another picture.") from error


def write_animation(path: Path, draw: Callable[[int], np.ndarray], count: int) -> None:
    """A looping GIF or, for any other suffix, animated PNG. `draw(i)` gives frame i as height x width x 3 bytes."""
    is_gif = path.suffix.lower() == ".gif"
    # All frames of a GIF share one palette, or what stands still would flicker.
    with stage(0, 0):
        palette = (
            Image.fromarray(np.concatenate([draw(i) for i in (0, count // 2, count - 1)])).quantize()
            if is_gif
            else None
        )

    def frames() -> Iterator[Image.Image]:
        for index in range(count):
            with stage(index / count, (index + 1) / count):
                report(0)
                picture = Image.fromarray(draw(index))
            yield picture.quantize(palette=palette, dither=Image.Dither.NONE) if palette else picture

    with stage(0, 0.7):
        first, *rest = frames()
    with replacing(path) as scratch, scratch.open("wb") as file:
        first.save(
            cast(BinaryIO, _Stoppable(file)), "GIF" if is_gif else "PNG", save_all=True, append_images=rest, loop=0, optimize=False,
            duration=[_FIRST, *[_BETWEEN] * (count - 2), _LAST],
        )  # fmt: skip


class _Stoppable:
    """A file whose every write gives the user a chance to stop Pillow."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, content: bytes) -> int:
        report(0.85)
        return self._file.write(content)
