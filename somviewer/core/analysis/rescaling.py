"""Giving an imported map the scaling that its file does not record."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.analysis.baselines import scaled_rows
from somviewer.core.analysis.samples import affordable, sample_rows
from somviewer.core.chunks import sample
from somviewer.core.data.preparation.fitting import fit_scaling
from somviewer.core.data.scaling import SCALINGS
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage

# What other tools' users do to their data. "unit" gives each row the length 1.
IMPORT_SCALINGS = (*SCALINGS, "unit", "none")
FEWEST_ROWS = 5
_MOST_ROWS = 5000
# Ranks and histograms take a table for each feature, which is too slow to merely try on more features than this.
_MOST_TABLES = 1000


@dataclass(frozen=True)
class ScalingFit:
    """How rows fit a map under the scaling `method`, measured on at most 5,000 of them.

    `relative_error` is the quantization error over the rows' mean distance from their centre, so that from 1 up the map
    is no better than one point. `coverage` is 1 where the rows fill the units evenly, and near 0 where they crowd.
    """

    method: str
    quantization_error: float
    relative_error: float
    units_used: int
    coverage: float

    @property
    def misfit(self) -> float:
        """Lower is better. The error alone would favour a scaling that shrinks all rows into a corner of the map."""
        return self.relative_error / math.sqrt(self.coverage)


def is_imported(som: Map) -> bool:
    return "algorithm" not in som.settings and not som.training.data_hashes


def with_scaling(som: Map, method: str, reference: Any) -> Map:
    """An imported map with the same codebook, which scales raw rows by `method` before it measures them.

    method: "zscore", "range", "log", "logistic", "rank", "histogram", "unit" (rows of length 1) or "none".
    reference: the raw table from which the means, ranges and so on are taken, best the one that trained the map.

    An alarm limit is dropped, since it was in the old units.
    """
    require_one_of("scaling", method, IMPORT_SCALINGS)
    if not is_imported(som):
        raise InputError("This map was trained here and knows its scaling. For another one, train it again.")
    whole_rows = "unit" if method == "unit" else None
    fitted = fit_scaling(som.match(reference), method if method in SCALINGS else None, None, whole_rows, mask=som.mask)
    return som.replace(scaling=fitted.scaling, limits=None)


def fitting_scalings(som: Map, data: Any, reference: Any = None) -> list[ScalingFit]:
    """The scalings under which `data` fits an imported map, best first; none if it fits under none.

    Each takes its parameters from the table `reference`, by default from `data` itself. That is right only if `data` is
    like the rows that trained the map.
    """
    tables = [som.match(each) for each in (data, data if reference is None else reference)]
    rows, fitted = (each.take(sample(np.arange(len(each)), affordable(som, _MOST_ROWS))) for each in tables)
    left_out = ("rank", "histogram") if len(som.mask) > _MOST_TABLES else ()
    methods = [each for each in IMPORT_SCALINGS if each not in left_out]
    fits = []
    for done, method in enumerate(methods):
        # A scaling that these columns cannot have is simply no fit.
        with stage(done / len(methods), (done + 1) / len(methods)), suppress(InputError):
            fits.append(fit_of(with_scaling(som, method, fitted).evaluate(rows), method))
    fits = sorted((fit for fit in fits if fit.relative_error < 1), key=lambda fit: fit.misfit)
    return [fit for fit in fits if fit.misfit < min(2 * fits[0].misfit, 2)]


def fit_of(ev: Evaluation, method: str = "") -> ScalingFit:
    rows = sample_rows(ev, affordable(ev.map, _MOST_ROWS))
    if not len(rows):
        return ScalingFit(method, math.nan, math.inf, 0, 1)
    scaled, error = scaled_rows(ev, rows), float(ev.distance[rows].mean())
    scaled -= np.nansum(scaled, 0) / np.maximum(np.count_nonzero(~np.isnan(scaled), axis=0), 1)
    spread = float(np.sqrt(np.nan_to_num(scaled) ** 2 @ ev.map.mask).mean())
    shares = np.unique(ev.bmu[rows], return_counts=True)[1] / len(rows)
    coverage = math.exp(-shares @ np.log(shares)) / min(ev.map.units, len(rows))
    return ScalingFit(method, error, error / spread if spread else math.inf, len(shares), coverage)
