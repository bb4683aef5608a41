import pytest

from tests.gui.monkey import Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_the_window_survives_a_monkey(window, tmp_path, seed):
    (folder := tmp_path / "files").mkdir()
    monkey, maps = Monkey(window, folder, seed), 0
    for _ in range(300):
        monkey.act()
        maps = max(maps, len(window.workspace.state.maps))
    monkey.finish()
    assert maps > 0
    assert window.isVisible()
