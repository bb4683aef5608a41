import pytest

from tests.gui.monkey.player import Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_the_window_survives_a_monkey(window, tmp_path, seed):
    """It waits after every move, so that a failure depends little on timing. The moves are printed with a failure."""
    (folder := tmp_path / "files").mkdir()
    monkey = Monkey(window, folder, seed, hasty=False)
    try:
        for _ in range(120):
            monkey.act()
    finally:
        print(*monkey.log, sep="\n")
        monkey.finish()
    assert len(monkey.done) > 60
    assert window.isVisible()
