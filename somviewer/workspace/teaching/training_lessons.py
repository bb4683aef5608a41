"""The lessons on how a map learns."""

from dataclasses import replace

from somviewer.core.maps.grid import Grid
from somviewer.workspace.teaching.pages import Lesson, Page, exercise
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers

_SHEET = Setup(grid=Grid(10, 10, "rect"), seed=1)
_SIX = Setup(points=12, grid=Grid(2, 3, "rect"), radius=(1, 0.5))
_SIX_BATCH = replace(_SIX, algorithm="batch")
_TWISTED = replace(_SHEET, radius=(1.5, 0.5))
_CHAIN = Setup(grid=Grid(1, 40, "rect"), radius=(8, 0.5))
_FEW = Setup(points=40, grid=Grid(4, 4), algorithm="batch")
_MANY = replace(_FEW, grid=Grid(20, 20), radius=(0, 1))
_PARCELS = Setup("parcels", grid=Grid(6, 8))
_WAVE = Setup("wave", grid=Grid(1, 30, "rect"))
_MASKED = replace(_WAVE, ignored=1)
_BLOBS = Setup("blobs", grid=Grid(8, 8), beside=("cells", "mscl"))
_NUMBERS, _HELD_OUT, _CELLS = Layers(numbers=True), Layers(held_out=True), Layers(voronoi=True)

TRAINING: dict[str, Lesson] = {
    "unfold": (
        Page(_SHEET, "start",
             "Each unit has two places: one among the data, on the left, and a fixed one on the map, on the right. "
             "Lines join neighbours on the map, and each cell has the colour of the place where its unit lies. "
             "The units start at random, so the net is a tangle."),
        Page(_SHEET, "slow",
             "Learning is one small step, over and over. Press Next to go through its four parts. Notice that the "
             "winner is found on the left, and its neighbourhood on the right."),
        Page(_SHEET, "play",
             "While the radius is wide, all units move together: the net shrinks and sorts itself out. As the radius "
             "and the rate fall, it spreads over the data. Drag the time slider back to see any part again."),
        Page(_SHEET, "end",
             "The colours now change smoothly: neighbours on the map are neighbours in the data. Each unit stands for "
             "its Voronoi cell, the region in which it wins. Drag among the points to move the probe.",
             Layers((0.42, 0.57), voronoi=True)),
        exercise(replace(_SHEET, seed=2),
                 "That map had yellow at its top left. Here are the same rows with another random start. Will the "
                 "map be in order again? Will yellow be in the same corner?",
                 "It is in order and fits as well, at 0.042, but yellow is at the bottom right. Only nearness on a "
                 "map has a meaning. Up, down, left and right have none."),
    ),
    "step": (
        Page(_SIX, "slow",
             "Here is one step for six units, A to F, each with its vector w. Press Next to fill in the table: "
             "the distances to the sample x, the weights h around the winner, and the moves. The radius is 1 and the "
             "learning rate is 0.5.",
             _NUMBERS,
             "The winner went half of the way to x. Its neighbours have h = 0.61, so they went 30% of their way."),
        Page(_SIX, "play",
             "Training is that step 20,000 times, while the radius and the rate fall.",
             outcome="The rate has fallen to 0.005, so a step now moves the winner a two-hundredth of its way."),
        exercise(replace(_SIX, radius=(0.5, 0.5)),
                 "Take the first step again with half the radius, 0.5. Does the winner's move change? Does its "
                 "neighbours' weight halve, from 0.61 to 0.30?",
                 "The winner moves just as before. Its neighbours' weight falls much further, to 0.14, because the "
                 "radius is squared in the exponent.",
                 _NUMBERS, slow=True),
    ),
    "epoch": (
        Page(_SIX_BATCH, "slow",
             "Batch training looks at all 12 rows before it moves any unit. Press Next to go through one such "
             "epoch, from the same start and with a radius of 1.",
             _NUMBERS,
             "Each new w is an average of the same means, with other weights. So the units draw together."),
        Page(_SIX_BATCH, "play",
             "Epoch after epoch the radius falls, each unit's own rows count for more, and the net spreads again. "
             "The order of the rows plays no part."),
        exercise(replace(_SIX_BATCH, radius=(0.2, 0.2)),
                 "With a radius of 0.2, a neighbour's weight is almost 0. Where will the first epoch put each unit?",
                 "On the mean of its own rows: new w equals m. Without a neighbourhood, a batch epoch is one round "
                 "of k-means.",
                 _NUMBERS, slow=True),
    ),
    "twist": (
        Page(_TWISTED, "play",
             "This run starts with a radius of 1.5 instead of 5. Distant parts of the map do not pull at each other, "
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
        exercise(replace(_SHEET, radius=(0.5, 0.5)),
                 "Now the radius is 0.5 from the first sample to the last. Which of the two errors will suffer?",
                 "Only the topographic error, at 51%. The quantization error is 0.042 once more: the units cover "
                 "the data, but in no order."),
    ),
    "chain": (
        Page(_CHAIN, "play",
             "This map is a chain of 40 units, laid out in rows on the right to fit. The data fills a square, so to "
             "come near every row the chain has to fold. Any map must do so when the data has more dimensions than "
             "it has."),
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
        exercise(Setup(grid=Grid(1, 100, "rect")),
                 "Give the chain 100 units instead of 40. Will the seams go away?",
                 "No. The chain folds more often, and 5% of the rows still lie in a seam. More units do not add a "
                 "dimension.",
                 Layers(errors=True)),
    ),
    "overfit": (
        Page(_FEW, "end",
             "This map of 16 units has learnt the 40 large dots. The red dots are 500 rows from the same source "
             "that it never saw. The quantization error is 0.09 on its own rows and 0.11 on the new ones, so the "
             "first figure is a fair guide to the second.",
             _HELD_OUT),
        Page(_MANY, "play",
             "Now there are 400 units for the same 40 rows. Watch the two curves of the quantization error.",
             _HELD_OUT,
             "They part. On its own rows the error falls to 0.002, since each has a unit on top of it. On new rows "
             "it stops at 0.043, about 20 times as much."),
        Page(_MANY, "end",
             "The large map does lie closer to new rows than the small one. But its own rows no longer tell the "
             "truth about it. They also promise a topographic error of 2.5%, where new rows find 27%. Only held-out "
             "rows can measure such a map.",
             Layers(held_out=True, errors=True)),
        exercise(replace(_MANY, points=2000),
                 "Keep the 400 units, but train them on 2,000 rows. Will the two curves part again?",
                 "No: 0.0215 on its own rows, and 0.0217 on new ones. What matters is the number of rows per "
                 "unit, here 5 instead of 0.1.",
                 _HELD_OUT),
    ),
    "scaling": (
        Page(_PARCELS, "play",
             "These parcels are either short or long, and of any weight. Weight is in grams and length in metres, so "
             "one gram counts for more than the whole difference in length.",
             outcome="The map has not found the two groups. All its units lie in the gap between them."),
        Page(_PARCELS, "end",
             "The Voronoi cells show what the map sees: weight alone. Move the probe up and down, and its BMU stays "
             "the same. A sheet squeezed onto that one line has to crumple, which is why the topographic error is "
             "46%.",
             Layers((3100, 0.9), voronoi=True)),
        Page(replace(_PARCELS, scaling="zscore"), "play",
             "With z-scores, each feature is measured in its own standard deviations. somviewer does this to your "
             "data by default, after taking the logarithm of a skewed column.",
             _CELLS,
             "Both features now count. Each group has its own part of the map, and the topographic error is below "
             "1%."),
        exercise(Setup(grid=Grid(8, 8), scaling="zscore"),
                 "In this square x and y have the same spread, 0.29. Unscaled, the map's quantization error would be "
                 "0.053. What do z-scores do to the net, and to that error?",
                 "The net is the same even sheet, but the error reads 0.18, which is 0.053 / 0.29. Only the ruler "
                 "has changed, so compare errors only under one scaling."),
    ),
    "mask": (
        Page(_WAVE, "end",
             "The mask gives each feature a weight in the search for the BMU. Here x and y both have weight 1, and "
             "the chain winds through the band to come near every row.",
             _CELLS),
        Page(_MASKED, "end",
             "Now y has weight 0, so x alone picks the winner and the cells are stripes. Move the probe up and down: "
             "neither its BMU nor its error changes.",
             Layers((0.6, 0.8), voronoi=True)),
        Page(_MASKED, "play",
             "A masked feature is still learnt: each unit moves to the mean y of the rows that it wins. The chain "
             "traces the middle of the wave. In this way a map can show an outcome without being shaped by it."),
        exercise(replace(_WAVE, ignored=0),
                 "Mask x instead of y. Which way will the stripes run, and will the chain still trace the wave?",
                 "They run across, and the chain climbs from the bottom to the top. It misses the wave: at middle "
                 "heights the rows lie far apart, and a unit can only learn their mean x.",
                 _CELLS),
    ),
    "relatives": (
        Page(_BLOBS, "play",
             "Three learners get the same rows and 64 units each. The SOM has a fixed lattice. Growing cells start "
             "from one triangle and add units where the error is largest. Magnitude-sensitive competitive learning "
             "(MSCL) has no links at all."),
        Page(_BLOBS, "end",
             "The SOM must stretch across the gaps, and leaves units there that win no row. The growing mesh has "
             "parted into one piece for each blob. Both relatives fit more closely, but only the SOM gives one map of "
             "all the data."),
        exercise(replace(_BLOBS, data="ring"),
                 "The next data is a ring. Which of the three will leave units in the hole?",
                 "Only the SOM. A sheet cannot have a hole, so some of its units hang there and win no row."),
    ),
}  # fmt: skip
