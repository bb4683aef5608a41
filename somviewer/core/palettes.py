"""The colours of classes and segments, which the window, figures and exported rasters share."""

# Okabe and Ito's colours, with the two that mark BMUs and paths last, and then five more.
CLASSES = (
    "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00",
    "#6b4c2f", "#5d3a9b", "#b5e48c", "#999999", "#46606e",
)  # fmt: skip
# Maps of land cover often have more classes than that.
_MORE_CLASSES = ("#a50f2d", "#00dbc6", "#ff3fb4", "#7d8a00", "#ffc9a3", "#2c7a3d", "#b9a7ff", "#3346e0")
# From Brewer's Set3 and Pastel1, without those that look like a class's colour.
SEGMENTS = (
    "#8dd3c7", "#bebada", "#fbb4ae", "#c7e38b", "#e5d8bd", "#b3cde3", "#fccde5", "#bc80bd", "#ccebc5", "#fb8072",
)  # fmt: skip
# The same hues, from light to dark, since pale colours cannot be told apart pixel by pixel.
_DEEP_SEGMENTS = (
    "#5cc4b2", "#5f55ad", "#f7796f", "#c3e45c", "#9c7833", "#a3d0f7", "#f9a8d4", "#7d3380", "#3f8a35", "#c42f20",
)  # fmt: skip


def class_colour(index: int) -> str:
    return _cycled((*CLASSES, *_MORE_CLASSES), index)


def segment_colour(index: int) -> str:
    """Pale colours that no class has, and then darker shades of them."""
    return _cycled(SEGMENTS, index)


def deep_segment_colour(index: int) -> str:
    return _cycled(_DEEP_SEGMENTS, index)


def channels(colour: str) -> tuple[int, ...]:
    """The red, green and blue of '#rrggbb', from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))


def _cycled(colours: tuple[str, ...], index: int) -> str:
    turn, place = divmod(index, len(colours))
    return "#" + bytes(round(each / (1 + 0.3 * (turn % 3))) for each in channels(colours[place])).hex()
