import pytest

from tests.core.analysis.cases import GRAPHS, evaluation


@pytest.fixture(params=GRAPHS)
def ev(request):
    return evaluation(request.param)
