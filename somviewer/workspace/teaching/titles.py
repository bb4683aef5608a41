"""The lessons by name, in the order of the course and in the groups of the menu. This loads none of the playground."""

CHAPTERS = (
    {
        "unfold": "A map unfolds",
        "step": "One step in numbers",
        "epoch": "One batch epoch in numbers",
        "twist": "A twisted map",
        "chain": "A chain folded into a plane",
        "overfit": "Too many units",
        "scaling": "Why scaling matters",
        "mask": "What the mask does",
        "relatives": "The SOM and its relatives",
    },
    {
        "errors": "Topographic error and goodness",
        "reading": "Reading a map",
        "penguins": "A map of real data",
    },
    {
        "animals": "Ritter and Kohonen's animals",
        "welfare": "The welfare of countries",
        "digits": "Digits in their cells",
        "salesman": "A travelling salesman",
        "peano": "A chain fills a square",
    },
)
LESSON_TITLES = {name: title for chapter in CHAPTERS for name, title in chapter.items()}
