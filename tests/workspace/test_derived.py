import pytest

from somviewer.core.errors import InputError
from somviewer.workspace.derived import Derived, Pending


@pytest.fixture
def background():
    """Derived values whose work waits in a list until the test does it."""
    derived, started, abandoned = Derived(lambda: None), [], []

    def launch(work, done):
        started.append((work, done))
        return lambda: abandoned.append(work)

    derived.launch = launch
    return derived, started, abandoned


def test_a_burst_of_requests_starts_one_computation(background):
    derived, started, _ = background
    for value in (-1, -2, -3):
        with pytest.raises(Pending):
            derived.get(abs, value)
    ((work, done),) = started
    done(work())
    assert derived.get(abs, -1) == 1


def test_a_refusal_is_remembered(background):
    derived, started, _ = background
    with pytest.raises(Pending):
        derived.get(abs, 1)
    started[0][1](InputError("no"))
    with pytest.raises(InputError, match="no"):
        derived.get(abs, 1)
    assert len(started) == 1


def test_work_on_something_gone_is_abandoned(background):
    derived, _, abandoned = background
    with pytest.raises(Pending):
        derived.get(abs, 1)
    derived.forget(lambda argument: argument == 1)
    assert len(abandoned) == 1


def test_only_the_last_few_results_are_kept():
    derived, calls = Derived(lambda: None), []
    for value in (1, 2, 1, 3, 1, 2):
        derived.get(calls.append, value, keep=2)
    assert calls == [1, 2, 3, 2]
