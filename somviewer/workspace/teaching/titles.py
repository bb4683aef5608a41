"""The lessons by name, in the order of the menu. Listing them loads none of the playground."""

LESSON_TITLES = {
    "unfold": "A map unfolds",
    "twist": "A twisted map",
    "chain": "A chain folded into a plane",
    "overfit": "Too many units",
    "scaling": "Why scaling matters",
    "mask": "What the mask does",
    "errors": "Topographic error and goodness",
    "relatives": "The SOM and its relatives",
}
