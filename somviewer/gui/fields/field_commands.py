"""The tabs, commands and example that rows with a shape or a time add to the Map task."""

from functools import partial

from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.fields.composites_view import CompositesView
from somviewer.gui.fields.picture_dialog import PictureDialog
from somviewer.gui.fields.time_views import FrequenciesView, TransitionsView
from somviewer.gui.panels.examples import open_example
from somviewer.gui.panels.training_run import start_training
from somviewer.gui.views.shaped_rows import RowPictureView
from somviewer.gui.views.task import Example
from somviewer.gui.widgets.tabs import Tab
from somviewer.workspace.map.field_display import has_pictures, has_time, set_anomalies

FIELD_VIEWS = RowPictureView, FrequenciesView, TransitionsView, CompositesView
FIELD_TABS = (
    Tab.of(RowPictureView, is_main=False, is_useful=lambda workspace: workspace.data and has_pictures(workspace)),
    *(Tab.of(view, is_main=False, is_useful=has_time) for view in FIELD_VIEWS[1:]),
)
_CREDIT = "NCEP/NCAR Reanalysis 1 (Kalnay and others 1996), from NOAA PSL"


def field_commands(session: Session) -> list[Command | Example]:
    workspace = session.workspace

    def declare() -> None:
        if workspace.data:
            PictureDialog(session, workspace.data).open()

    def is_table() -> object:
        """A file that has given its rows their shape knows best."""
        return workspace.data and not ((field := workspace.data.dataset.columns[-1].field) and not field.is_image)

    def train_example() -> None:
        set_anomalies(workspace, "month")
        start_training(session, lambda: session.noticed.emit(f"Data: {_CREDIT}."))

    return [
        Command("picture", "Edit", "Columns as a p&icture…", declare, "", is_table,
                about="Say that the columns are the pixels of a picture, such as 8 × 8"),
        Example("weather", "Weather types", "Three years of pressure over Europe. NCEP/NCAR data from NOAA.",
                partial(open_example, session, "weather-europe.nc", train_example, variable="msl")),
    ]  # fmt: skip
