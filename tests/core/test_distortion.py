import numpy as np
import pytest

import somviewer as sv
from somviewer.core.settings import KERNELS
from tests.core import slow


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", ["plain", "far from the origin", "two tight clusters", "unscaled columns"])
@pytest.mark.parametrize("radius", [0, 2.5])
def test_both_terms_with_missing_values_and_a_mask(kernel, kind, radius):
    values, grid, mask = slow.AWKWARD[kind](slow.clustered(330, 4)), sv.Grid(5, 6, "hex", "cylinder"), [2, 0, 1, 0.5]
    som, rows = sv.Map(grid, values[:30], mask), slow.with_gaps(values[30:], 0.4)
    ev, terms = som.evaluate(rows), som.distortion_terms(rows, kernel, radius)
    assert 0 < ev.mapped_rows < len(rows)
    mapped, bmu = rows[ev.is_mapped], ev.bmu[ev.is_mapped]
    pulls = slow.kernel_matrix(grid, kernel, radius)[bmu]
    mates = (bmu[:, None] == bmu)[:, :, None] & ~np.isnan(mapped)
    from_centroid = np.nan_to_num(mapped[:, None] - mapped).sum(1, where=mates) / np.maximum(mates.sum(1), 1)
    total = (pulls * slow.squares(mapped, som.codebook, som.mask)).sum(1).mean()
    assert terms.accuracy == pytest.approx((pulls.sum(1) * (from_centroid**2 @ som.mask)).mean(), rel=1e-9)
    assert terms.total == terms.accuracy + terms.ordering == som.distortion(rows, kernel, radius)
    assert terms.total == pytest.approx(total, rel=1e-10)


def test_the_default_is_the_neighbourhood_that_ended_training():
    rows = slow.clustered(60, 2)
    som = sv.train(rows, kernel="ep", radius=(3, 2))
    assert som.distortion(rows) == som.distortion(rows, "ep", 2)
    assert som.replace(training=None).distortion(rows) == som.distortion(rows, "gaussian", 1)


@pytest.mark.parametrize("options", [{"kernel": "box"}, {"radius": -1}, {"radius": np.inf}])
def test_an_impossible_neighbourhood(options):
    with pytest.raises(sv.InputError, match=next(iter(options))):
        sv.Map(sv.Grid(1, 2), [[0], [1]]).distortion([[0]], **options)
