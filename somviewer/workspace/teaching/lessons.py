"""The guided lessons. Every figure that a page quotes is asserted by a test."""

from dataclasses import dataclass, replace
from typing import Literal

from somviewer.core.maps.grid import Grid
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers


@dataclass(frozen=True)
class Page:
    """`action` waits at the "start" of the run, takes a "slow" step there, will "play" it, or goes to its "end"."""

    setup: Setup
    action: Literal["start", "slow", "play", "end"]
    text: str
    layers: Layers = Layers()  # noqa: RUF009 (it is frozen)


Lesson = tuple[Page, ...]

_SHEET = Setup(grid=Grid(10, 10, "rect"), seed=1)
_TWISTED = replace(_SHEET, radius=(1.5, 0.5))
_CHAIN = Setup(grid=Grid(1, 40, "rect"), radius=(8, 0.5))
_FEW = Setup(points=40, grid=Grid(4, 4), algorithm="batch")
_MANY = replace(_FEW, grid=Grid(20, 20), radius=(0, 1))
_PARCELS = Setup("parcels", grid=Grid(6, 8))
_WAVE = Setup("wave", grid=Grid(1, 30, "rect"))
_MASKED = replace(_WAVE, ignored=1)
_SMALL = Setup(grid=Grid(6, 6), radius=(0.8, 0.4), seed=4)
_BLOBS = Setup("blobs", grid=Grid(8, 8), beside=("cells", "mscl"))

LESSONS: dict[str, Lesson] = {
    "unfold": (
        Page(_SHEET, "start",
             "Each unit has two places: one among the data, on the left, and a fixed one on the map, on the right. "
             "Lines join neighbours on the map, and each cell has the colour of the place where its unit lies. "
             "The units start at random, so the net is a tangle. Press Play, or Next."),
        Page(_SHEET, "slow",
             "Learning is one small step, over and over. Press Slow step, or S, to go through its four parts. "
             "Notice that the winner is found on the left, and its neighbourhood on the right."),
        Page(_SHEET, "play",
             "While the radius is wide, all units move together: the net shrinks and sorts itself out. As the radius "
             "and the rate fall, it spreads over the data. Drag the time slider back to see any part again."),
        Page(_SHEET, "end",
             "The colours now change smoothly: neighbours on the map are neighbours in the data. Each unit stands for "
             "its Voronoi cell, the region in which it wins. Drag among the points to move the probe.",
             Layers((0.42, 0.57), voronoi=True)),
    ),
    "twist": (
        Page(_TWISTED, "play",
             "This run starts with a radius of 1.5 instead of 5. Distant parts of the map never hear of each other, "
             "so each sorts itself out in its own direction, and the net ends up twisted."),
        Page(_TWISTED, "end",
             "The quantization error, 0.042, gives nothing away. The topographic error does: for 8% of the rows, "
             "those in the shaded regions, the two best units are not neighbours. At the probe they are 12 steps "
             "apart.",
             Layers((0.3, 0.22), errors=True)),
        Page(_SHEET, "end",
             "Here is the same start, trained from a radius of 5. The quantization error is again 0.042, but the "
             "topographic error is below 1%. Order comes from the wide neighbourhood at the beginning.",
             Layers((0.3, 0.22), errors=True)),
    ),
    "chain": (
        Page(_CHAIN, "play",
             "This map is a chain of 40 units, and the data fills a square. To come near every row, the chain has to "
             "fold. Any map must do so when the data has more dimensions than it has."),
        Page(_CHAIN, "end",
             "The probe lies close to one fold. Its two best units are neighbours on the chain, and the path "
             "between them is a single step.",
             Layers((0.48, 0.22))),
        Page(_CHAIN, "end",
             "A little to the right, the second-best unit belongs to another fold, and the path jumps to 32 steps. "
             "The distance to the BMU has changed far less. Drag the probe between the folds, or use the arrow keys.",
             Layers((0.53, 0.18))),
        Page(_CHAIN, "end",
             "The path jumps wherever the probe enters a shaded region. These seams between the folds hold 9% of the "
             "rows. Early in the run the chain had hardly any, but fitted far worse: a line cannot be a plane.",
             Layers((0.53, 0.18), errors=True)),
    ),
    "overfit": (
        Page(_FEW, "end",
             "There are only 40 rows here, and 16 units. The quantization error is 0.09, which looks as if more "
             "units would help."),
        Page(_MANY, "play",
             "With 400 units, every row gets a small crowd of its own. The quantization error falls to 0.002 and the "
             "topographic error to 1 row in 40. By both measures the map is almost perfect."),
        Page(_MANY, "end",
             "The red dots are 500 rows from the same source that the map never saw. Their quantization error is "
             "about 20 times as large, and a quarter of them are topographic errors. The map has learnt its 40 rows "
             "by heart.",
             Layers(held_out=True)),
        Page(_FEW, "end",
             "The small map fits less closely, but it keeps its promise: 0.09 on its own rows and 0.11 on new ones, "
             "with hardly a topographic error. Judge a map by rows that it was not trained on.",
             Layers(held_out=True)),
    ),
    "scaling": (
        Page(_PARCELS, "play",
             "These parcels are either short or long, and of any weight. Weight is in grams and length in metres, so "
             "one gram counts for more than the whole difference in length. The map never finds the two groups."),
        Page(_PARCELS, "end",
             "The Voronoi cells show what the map sees: weight alone. Move the probe up and down, and its BMU stays "
             "the same.",
             Layers((3100, 0.9), voronoi=True)),
        Page(replace(_PARCELS, scaling="zscore"), "play",
             "With z-scores, each feature is measured in its own standard deviations. Both now count, and each group "
             "gets its own part of the map. This is why somviewer scales your data unless you tell it not to.",
             Layers(voronoi=True)),
    ),
    "mask": (
        Page(_WAVE, "end",
             "The mask gives each feature a weight in the search for the BMU. Here x and y both have weight 1, and "
             "the chain winds through the band to come near every row.",
             Layers(voronoi=True)),
        Page(_MASKED, "end",
             "Now y has weight 0, so x alone picks the winner and the cells are stripes. Move the probe up and down: "
             "neither its BMU nor its error changes.",
             Layers((0.6, 0.8), voronoi=True)),
        Page(_MASKED, "play",
             "A masked feature is still learnt: each unit moves to the mean y of the rows that it wins. The chain "
             "traces the middle of the wave. In this way a map can show an outcome without being shaped by it."),
    ),
    "errors": (
        Page(_SMALL, "end",
             "The probe is a sample. Its nearest unit, marked 1, is its best-matching unit (BMU). The dashed line is "
             "its quantization error. The mean over all rows says how closely the map fits.",
             Layers((0.99, 0.68), voronoi=True)),
        Page(_SMALL, "end",
             "The second-nearest unit is marked 2. Units that are both near one sample ought to be neighbours on the "
             "map, and here they are.",
             Layers((0.99, 0.68))),
        Page(_SMALL, "end",
             "Here 1 and 2 are close in the data but far apart on the map, because the net is twisted. This sample "
             "is a topographic error.",
             Layers((0.39, 0.18))),
        Page(_SMALL, "end",
             "Any sample in a shaded region would be one. The map's topographic error is the share of the rows that "
             "lie there: 8%. It counts a near miss the same as a leap across the map.",
             Layers((0.39, 0.18), errors=True)),
        Page(_SMALL, "end",
             "Goodness tells a near miss from a leap. Go from the sample to 1, then along the net to 2, and add up "
             "the lengths, as below the picture. The mean over all rows, 0.27, stands above the map.",
             Layers((0.39, 0.18))),
        Page(replace(_SMALL, seed=6), "end",
             "Another start gave this map, without a twist. Its quantization error is only a little lower. But no "
             "row has a long way from 1 to 2 any more, so goodness falls to 0.22. Lower is better.",
             Layers((0.39, 0.18), errors=True)),
    ),
    "relatives": (
        Page(_BLOBS, "play",
             "Three learners get the same rows and 64 units each. The SOM has a fixed lattice. Growing cells start "
             "from one triangle and add units where the error is largest. MSCL has no links at all."),
        Page(_BLOBS, "end",
             "The SOM must stretch across the gaps, and leaves units there that win no row. The growing mesh has "
             "parted into one piece for each blob. Both relatives fit more closely, but only the SOM gives one map of "
             "all the data."),
    ),
}  # fmt: skip
