"""What each measure means, for tooltips and the report."""

DEFINITIONS = {
    "Quantization error": (
        "The distance from a row to its best-matching unit (BMU), in scaled units. Its mean says how closely the map "
        "fits the data. Lower is better."
    ),
    "Topographic error": (
        "The share of rows whose best and second-best units are not neighbours on the map. It says how often the map "
        "tears apart what belongs together. Lower is better."
    ),
    "Goodness": (
        "Kaski and Lagus's measure: a row's distance to its best unit, plus the shortest path along the map from "
        "there to its second-best unit. It weighs fit and order together. Lower is better."
    ),
    "U-matrix": (
        "How far each unit's codebook vector lies from its neighbours'. Faint areas are groups of similar units, and "
        "strong ridges are the borders between them."
    ),
    "Hits": "How many rows have each unit as their best-matching unit.",
    "BMU 1": "The best-matching unit: the one whose codebook vector is nearest to the row.",
    "BMU 2": "The unit whose codebook vector is second nearest to the row.",
    "Steps": "How many steps the shortest path from BMU 1 to BMU 2 takes. More than 1 is a topographic error.",
    "Path": "The length of that path: the distances between the codebook vectors along it, added up.",
    "Missing": "How many of the map's features the row lacks. They are left out of its distances.",
    "Explained": "The share of the rows' variance that their best-matching units account for. Higher is better.",
    "Trustworthiness": (
        "Whether a row's 10 nearest rows on the map are near it in the data too. It falls when the map puts unlike "
        "rows together. 1 is best, and chance gives about 0.5."
    ),
    "Preservation": (
        "Neighbourhood preservation: whether a row's 10 nearest rows in the data are near it on the map too. It falls "
        "when the map tears like rows apart. 1 is best, and chance gives about 0.5."
    ),
    "Product": (
        "The topographic product: whether each unit has its neighbours in the same order on the map as in the data. "
        "0 is best. Below 0, the map folds to fill more dimensions than it has."
    ),
    "Baseline": "The score of always guessing the commonest class, or the mean, of the rows that were learned from.",
    "Balanced": "Balanced accuracy: the mean over the classes of the share predicted right. Higher is better.",
    "R²": "The share of the true values' variance that the predictions explain. 1 is best, and the mean gives 0.",
    "RMSE": "The root mean square error, in the column's own units. Lower is better.",
    "MAE": "Mean absolute error: how far a prediction is off on average, in the column's own units. Lower is better.",
    "In 2 spreads": "The share of true values within two spreads of the prediction. It should be about 95%.",
    "Unsure": "An unsure row has a new category, or lies farther from the map than 99% of the rows learned from.",
    "Crossed edges": (
        "Zrehen's measure: edges for which a third unit lies inside the sphere that has the edge as its diameter. "
        "It needs no data. A map that is merely stretched has some too."
    ),
}
DEFINITIONS |= {"QE": DEFINITIONS["Quantization error"], "TE": DEFINITIONS["Topographic error"]}
