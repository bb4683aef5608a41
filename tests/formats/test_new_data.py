"""Files of new data on a map that was trained on another file."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.formats.tables.text import read_pasted


def matched(names, text):
    return sv.Map(sv.Grid(1, 2), np.zeros((2, len(names))), names=names).match(read_pasted(text))


@pytest.mark.parametrize(
    ("names", "text", "values"),
    [
        (["a", "B b", "sex=f"], "SEX,b_B,extra,A\nm,1,2,3\nf,4,5,6\n", [[3, 1, 0], [6, 4, 1]]),
        (["a", "b"], "1,2\n3,4\n", [[1, 2], [3, 4]]),
        (["a", "b"], "a,b\n007,1\n010,2\n", [[7, 1], [10, 2]]),
        (["a", "b"], "a,b\nOff,1\n1.5,2\n", [[np.nan, 1], [1.5, 2]]),
        (["column 2", "column 3"], "1,2,3\n4,5,6\n", [[2, 3], [5, 6]]),
        (["column 2", "column 3"], "2,3\n5,6\n", [[2, 3], [5, 6]]),
        (["column 1=f", "column 1=m", "column 2"], "m,2\nm,5\n", [[0, 1, 2], [0, 1, 5]]),
    ],
)
def test_features_are_found(names, text, values):
    np.testing.assert_array_equal(matched(names, text).values, values)


@pytest.mark.parametrize(
    ("names", "text", "cause"),
    [
        (["a", "b"], "a,c\n1,2\n", "lacks 1 feature of the map: 'b'"),
        (["a", "b"], "a,b\n5 kg,1\n7,2\n", "text such as '5 kg'"),
        (["column 1", "column 2"], "1,2,3\n4,5,6\n", "by position"),
        (["column 2", "column 3"], "1,2,3,4\n4,5,6,7\n", "by position"),
    ],
)
def test_data_that_does_not_fit_is_refused(names, text, cause):
    with pytest.raises(sv.InputError, match=cause):
        matched(names, text)
