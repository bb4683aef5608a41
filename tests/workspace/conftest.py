import pytest

import somviewer as sv
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.workspace import Workspace


@pytest.fixture
def workspace():
    """The penguins, with a map trained on them."""
    workspace, path = Workspace(), resource("examples", "penguins.csv")
    edits.add(workspace, [data := sv.read_data(path)], path=path)
    edits.add_trained(workspace, sv.train(data))
    return workspace
