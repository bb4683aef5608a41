"""The lessons on reading and judging a trained map."""

from dataclasses import replace

from somviewer.core.maps.grid import Grid
from somviewer.workspace.teaching.exhibits import Exhibit, Study
from somviewer.workspace.teaching.pages import Lesson, Page, Slide, exercise
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers
from somviewer.workspace.view_options import Display

_SMALL = Setup(grid=Grid(6, 6), radius=(0.8, 0.4), seed=4)
_BLOBS = Setup("blobs")
_PENGUINS = Study("penguins", Grid(7, 10), (2.5, 1))

READING: dict[str, Lesson] = {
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
        exercise(replace(_SMALL, grid=Grid(15, 15)),
                 "Train 225 units instead of 36, from the same narrow radius. The twisted map had errors of 0.068 "
                 "and 8%. Which way will each go?",
                 "The quantization error falls to 0.026, as it does with more units. The topographic error rises to "
                 "15%, for a larger net has more room to twist. Always read the two together.",
                 Layers(errors=True)),
    ),
    "reading": (
        Page(_BLOBS, "end",
             "On the left you see three blobs, and the net stretched between them. Real data has too many features "
             "for such a picture, and only the map is left. The next pages find the blobs from the map alone."),
        Page(_BLOBS, "end",
             "The U-matrix shades each unit by the median length of its links on the left. Inside a blob they are "
             "short, so a cluster is a valley. The probe's BMU lies in one.",
             Layers((0.17, 0.2), view="u-matrix")),
        Page(_BLOBS, "end",
             "Across a gap the links are long, so a border between clusters is a ridge. The probe's BMU now lies on "
             "one. Count the valleys: there are three.",
             Layers((0.5, 0.22), view="u-matrix")),
        Page(_BLOBS, "end",
             "Hits count the rows that each unit wins. The 11 units without any hang in the gaps, along the ridges "
             "of the U-matrix. They are part of the map, but stand for no data.",
             Layers((0.5, 0.22), view="hits")),
        Page(_BLOBS, "end",
             "A component plane shows one feature of every unit. Read the same place in each: the probe's BMU has a "
             "middling x and a high y. That is how you learn what a cluster is.",
             Layers((0.5, 0.82), view="components")),
        exercise(Setup("uneven"),
                 "Here half of the rows crowd into one ninth of the square. Will that corner get a ninth of the "
                 "map? Will it be a valley or a ridge?",
                 "It gets 35 of the 100 units, and is a valley. A map magnifies dense regions, so area on the map "
                 "is not area in the data.",
                 Layers(view="u-matrix")),
    ),
    "penguins": (
        Slide(Exhibit(_PENGUINS, "u-matrix", Display(show_hits=False)),
              "This map has learnt four measurements of 342 penguins, so there is no input space to look at. The "
              "U-matrix has one high ridge. How many kinds of penguin would you guess?"),
        Slide(Exhibit(_PENGUINS, "u-matrix", Display(colour_by="species")),
              "The discs are the hits, coloured by species, which the map was never told. The ridge parts the Gentoo "
              "from the rest. Adelie and Chinstrap have their own regions too, but no such gap between them."),
        Slide(Exhibit(_PENGUINS, "components"),
              "The planes say why. Gentoo, on the right, are heavy, with long flippers and shallow bills. Chinstrap "
              "differ from Adelie mainly by their longer bills. Flipper length and body mass look alike, so they "
              "are correlated."),
        Slide(Exhibit(_PENGUINS, "quantization-error", row=293),
              "The quantization error is 0.50 on average, in standard deviations. Row 294 fits worst, at 1.93. This "
              "Chinstrap has a bill of 58 mm, the second longest of all, on a small body. A high error points to a "
              "row that is worth a look."),
        Slide(Exhibit(_PENGUINS, "topographic-error", row=129),
              "Only 2 of the 342 rows are topographic errors, which is 0.6%. For row 130 the two best units are 4 "
              "steps apart. With so few, nearness on this map can be trusted."),
        Slide(Exhibit(_PENGUINS, "error-maps"),
              "Here are both errors for each unit. What will they do on a map with four times as many units?",
              Exhibit(replace(_PENGUINS, grid=Grid(14, 20), radius=(5, 1)), "error-maps"),
              "The quantization error falls from 0.50 to 0.34, and the topographic error rises to 2.6%. Many units "
              "now win no row: the map is finer than the data can fill."),
    ),
}  # fmt: skip
