import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.data.lazy import LazyColumn, LazyMatrix
from somviewer.core.training.batch import plan
from tests.core import slow
from tests.core.stored import lazy_dataset

VALUES = slow.with_gaps(slow.clustered(7000, 130), 0.001).astype(np.float32)


@pytest.mark.parametrize("options", [{}, {"scaling": "log", "init": "samples"}, {"algorithm": "sequential"}])
def test_lazy_rows_give_the_same_map_and_errors(options, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "BLOCK_VALUES", 2**17)
    data = lazy_dataset(VALUES, tmp_path)
    lazy, held = (sv.train(each, sv.Grid(4, 5), epochs=2, **options) for each in (data, VALUES))
    assert_array_equal(lazy.codebook, held.codebook)
    assert lazy.training.data_hashes == held.training.data_hashes
    assert_array_equal(lazy.evaluate(data).distance, held.evaluate(VALUES).distance)
    assert lazy.distortion(data) == held.distortion(VALUES)
    (read,) = data.values.source.ranges_read().values()
    assert np.ptp(read, axis=1).max() < len(VALUES)


@pytest.mark.parametrize("work", [sv.train, sv.Map(sv.Grid(1, 2), np.eye(2, 130)).evaluate])
def test_infinities_are_refused_as_they_are_read(work, tmp_path):
    values = VALUES.copy()
    values[6000, 1] = -np.inf
    with pytest.raises(sv.InputError, match="row 6,001 of 'column 2' is infinite"):
        work(lazy_dataset(values, tmp_path))


@pytest.mark.parametrize("rows", [slice(2, 5), [4, 1, 4], np.arange(6) % 2 == 0, 3, [-1, 0], np.empty(0, int)])
def test_indexing_is_that_of_an_array(rows, tmp_path):
    values = np.arange(18.0).reshape(6, 3)
    source = lazy_dataset(values, tmp_path).values.source
    expected = np.column_stack([values[:, 2], np.full(6, np.nan), values[:, 0]])
    assert_array_equal(LazyMatrix(source, (2, -1, 0))[rows], expected[rows])
    assert_array_equal(LazyColumn(source, 1)[rows], values[rows, 1])
    assert_array_equal(np.asarray(LazyColumn(source, 1)), values[:, 1])
