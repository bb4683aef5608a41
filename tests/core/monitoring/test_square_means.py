import numpy as np

from somviewer.core.monitoring.state_fitting import fit_states
from somviewer.core.segmentation.average_linkage import average_partitions


def test_points_that_look_like_a_table_of_distances_are_linked_without_a_warning():
    mode = np.arange(200) % 2
    assert len(fit_states(1 - np.eye(2)[mode], mode).lengths) == 200
    assert [len(set(each)) for each in average_partitions(1 - np.eye(2), np.ones(2), 2)] == [1, 2]
