from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from somviewer.core.settings import BatchSettings
from somviewer.core.training.batch import unit_sums
from somviewer.core.training.batch.plan import Plan
from somviewer.core.training.training_rows import training_rows
from tests.core import slow


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("moved", [0, 1, 40])
@pytest.mark.parametrize("gaps", [0, 0.001, 0.2])
def test_only_the_units_whose_rows_have_changed_are_summed_again_and_to_the_same_bits(gaps, moved, is_sorted):
    values, random = slow.with_gaps(slow.clustered(9000, 70), gaps), np.random.default_rng(0)
    values[:, 3] = np.exp(2 * values[:, 3])
    plan = Plan.of(training_rows(values, BatchSettings()), 30, 1)
    nonlinear = plan.scaling.apply(values)[:, plan.scaling.nonlinear]
    kept, fresh = (unit_sums.UnitSums(plan, values, nonlinear, None) for _ in range(2))
    before = random.integers(-1, 30, len(values))
    before = np.roll(np.sort(before), 3000) if is_sorted else before
    kept.of(before, 30)[:] = np.nan
    after = before.copy()
    after[np.flatnonzero(before == 4)[:moved]] = 7
    with patch.object(unit_sums, "sum_by_unit", wraps=unit_sums.sum_by_unit) as adding:
        sums = kept.of(after, 30)
    assert sum(len(call.args[0]) for call in adding.call_args_list) < len(values) / 3
    assert nonlinear.size
    assert_array_equal(sums, fresh.of(after, 30))
