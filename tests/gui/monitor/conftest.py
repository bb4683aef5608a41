import pytest

import somviewer as sv
from tests.core.monitoring.plants import calibrated, faulty, write_csv
from tests.gui.driving import (
    settle,
)


@pytest.fixture
def watching(window, tmp_path):
    """The window with a saved map, new data with two faults, and the monitoring pages."""
    sv.write_map(calibrated(), tmp_path / "plant.som.h5")
    window.opening.open([tmp_path / "plant.som.h5", write_csv(tmp_path / "new.csv", faulty())])
    settle(window)
    window.commands["task_monitor"].trigger()
    settle(window)
    return window
