"""What the search's measures mean, and what its views say while they are empty."""

from somviewer.core.errors import InputError
from somviewer.core.maps.distortion import DistortionTerms
from somviewer.core.selection.candidates import MapSelection
from somviewer.core.wording import number
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.workspace.request import Request

MEANINGS = {
    "No.": "The candidate's place in the order of training.",
    "Result": (
        "Stage 1 keeps the start of lowest cost for each size, kernel and last radius. The best is the one of lowest "
        "goodness among those. Plain is the map that Train gives, and a candidate that is worse in goodness or in "
        "topographic error is out."
    ),
    "Size": "Rows × columns of units.",
    "Radius": "The width of the neighbourhood at the end of training.",
    "Start": "The first start lies along the data's principal axes, and the others are random.",
    "Cost": (
        "The SOM's cost function: a row's squared distances to all units, weighted by the kernel around its BMU. It "
        "falls with size and rises with the radius, so it compares only maps that are alike in those. Lower is better."
    ),
    "Accuracy": "The part of the cost that comes from the rows' distances to the centroid of their unit's rows.",
    "Ordering": "The part of the cost that comes from those centroids' distances to the codebook vectors around them.",
    "QE": DEFINITIONS["Quantization error"],
    "TE": DEFINITIONS["Topographic error"],
    "Goodness": DEFINITIONS["Goodness"],
}


def searched(request: Request) -> MapSelection:
    """The candidates for the active data, or an InputError that says how to get some."""
    if request.data and request.data.search:
        return request.data.search
    raise InputError("Find best trains many maps on the open data. They appear here as they finish.")


def cost_sum(terms: DistortionTerms) -> str:
    return f"{number(terms.total)} = accuracy {number(terms.accuracy)} + ordering {number(terms.ordering)}"
