"""The colours of classes and segments, which the window, figures and exported rasters share."""

# Okabe and Ito's colours, with the two that mark BMUs and paths last, and then five more.
CLASSES = (
    "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00",
    "#6b4c2f", "#5d3a9b", "#b5e48c", "#999999", "#46606e",
)  # fmt: skip
# Maps of land cover often have more classes than that.
_MORE_CLASSES = ("#a50f2d", "#00dbc6", "#ff3fb4", "#7d8a00", "#ffc9a3", "#2c7a3d", "#b9a7ff", "#3346e0")
# Brewer's Set3, without its grey, and with the first two far enough apart to be told pixel by pixel.
SEGMENTS = (
    "#8dd3c7", "#fdb462", "#bebada", "#b3de69", "#fccde5", "#80b1d3", "#ffed6f", "#fb8072", "#bc80bd", "#ccebc5",
)  # fmt: skip


def class_colour(index: int) -> str:
    return _cycled((*CLASSES, *_MORE_CLASSES), index)


def segment_colour(index: int) -> str:
    """Pale colours that no class has, and then darker shades of them."""
    return _cycled(SEGMENTS, index)


def channels(colour: str) -> tuple[int, ...]:
    """The red, green and blue of '#rrggbb', from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))


def _cycled(colours: tuple[str, ...], index: int) -> str:
    turn, place = divmod(index, len(colours))
    return "#" + bytes(round(each / (1 + 0.3 * (turn % 3))) for each in channels(colours[place])).hex()
