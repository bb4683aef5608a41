"""The demonstrations that every course on self-organizing maps shows."""

from dataclasses import replace

from somviewer.core.maps.grid import Grid
from somviewer.workspace.teaching.exhibits import Exhibit, Study
from somviewer.workspace.teaching.pages import Lesson, Page, Slide, exercise
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers
from somviewer.workspace.view_options import Display

_ANIMALS = Study("animals", Grid(6, 8), (2, 0.7), scaling=None)
_BODIES = "small", "medium", "big", "2 legs", "4 legs", "hair", "hooves", "mane", "feathers"
_BY_ANIMAL = Display(names="animal", colour_by="")
_WELFARE = Study("welfare", Grid(6, 8), (2, 0.4), logged=("income 1967", "income 1987", "income 2007"))
_BY_COUNTRY = Display(names="country", colour_by="continent")
_DIGITS = Study("digits", Grid(8, 11, "rect"), (3, 0.7), scaling=None)
_RING = Setup("cities", 30, Grid(1, 60, "rect", "cylinder"), radius=(10, 0.4))
_PEANO = Setup(grid=Grid(1, 400, "rect"), radius=(80, 1))

CLASSICS: dict[str, Lesson] = {
    "animals": (
        Slide(Exhibit(_ANIMALS, "u-matrix", _BY_ANIMAL),
              "Ritter and Kohonen described 16 animals by 13 traits, such as small, has hooves and likes to hunt. "
              "Each name stands in its BMU. A ridge parts the birds from the mammals. Owl and hawk share a cell, as "
              "do horse and zebra, because their traits are the same."),
        Slide(Exhibit(_ANIMALS, "components"),
              "Each trait has its own region. Feathers and 2 legs have the same plane, and hair is its opposite. "
              "The hunters form one band, across the border between birds and mammals."),
        Slide(Exhibit(_ANIMALS, "u-matrix", _BY_ANIMAL),
              "Mask the nine traits of the body, so that only hunting, running, flying and swimming count. Which "
              "bird will share a cell with a mammal?",
              Exhibit(replace(_ANIMALS, ignored=_BODIES), "u-matrix", _BY_ANIMAL),
              "The hen, with the cow: neither does any of the four. What is near on a map depends on the features "
              "that you give it."),
    ),
    "welfare": (
        Slide(Exhibit(_WELFARE, "u-matrix", _BY_COUNTRY),
              "Kaski and Kohonen made a famous map of welfare and poverty. This smaller one has 76 countries, each of "
              "over 10 million people, by life expectancy and income in 1967, 1987 and 2007. It knows no geography, "
              "yet a country's nearest fellow is mostly from its own continent."),
        Slide(Exhibit(_WELFARE, "components"),
              "All six planes rise in much the same direction, from poor and short-lived to rich and long-lived. "
              "That is the map's main axis. Income is on a log scale, so that differences among poor countries "
              "count too."),
        Slide(Exhibit(_WELFARE, "u-matrix", _BY_COUNTRY),
              "The map is a smooth summary, and some countries do not follow it. Which one will lie farthest from "
              "its BMU?",
              Exhibit(_WELFARE, "quantization-error", Display(names="country", colour_by=""), row=16),
              "The Democratic Republic of the Congo, at three times the mean error. Its income fell by two thirds, "
              "from $862 a head to $278, the lowest of all."),
    ),
    "digits": (
        Slide(Exhibit(_DIGITS, "codes"),
              "Each of these 1,000 rows is a picture of a digit, with its 144 pixels as features. So each unit is a "
              "picture too, drawn here in its cell. Along a row of cells, one digit turns into another."),
        Slide(Exhibit(_DIGITS, "hits", Display(hits="colour", colour_by="digit")),
              "The map was not told which digit a picture shows. Yet each has its own region, and 99% of the "
              "pictures are of their unit's most common digit."),
        Slide(Exhibit(_DIGITS, "codes"),
              "There are ten digits. Will a map of ten units give each digit one?",
              Exhibit(replace(_DIGITS, grid=Grid(2, 5, "rect"), radius=(1.5, 0.7)), "codes"),
              "No: the 4 and the 6 share one, and only 78% of the pictures match their unit. A map follows the "
              "pixels and knows nothing of classes, so give it several units for each."),
    ),
    "salesman": (
        Page(_RING, "play",
             "A salesman must visit 30 cities and come home. This map is a ring of 60 units. It shrinks to a small "
             "loop and is then pulled out to the cities, while the neighbourhood keeps it short. The cities, in the "
             "order of their BMUs, are the tour.",
             outcome="It is 4.87 long. Always going on to the nearest city gives 6.00."),
        exercise(replace(_RING, radius=(1, 0.4)),
                 "Start from a radius of 1 instead of 10. Will the ring still reach the cities? Will the tour be as "
                 "short?",
                 "It reaches them, but crosses itself, and the tour is 8.41 long. The wide radius had settled the "
                 "rough order before the details."),
    ),
    "peano": (
        Page(_PEANO, "play",
             "A chain of 400 units starts with a radius of 80. Each time the radius shrinks, the bends grow smaller "
             "bends of their own.",
             outcome="The chain fills the square and never crosses itself, like Peano's space-filling curve."),
        Page(_PEANO, "end",
             "Units that are near on the chain are near in the square, so the colours on the right change smoothly. "
             "The reverse fails: the probe's two best units are near in the square, and 41 steps apart on the chain.",
             Layers((0.26, 0.5))),
        exercise(replace(_PEANO, radius=(1, 1)),
                 "Keep the radius at 1 from the start. Will the chain still fill the square?",
                 "Yes, but as a scribble that crosses itself again and again. The topographic error is 42%."),
    ),
}  # fmt: skip
