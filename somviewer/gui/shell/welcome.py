"""The first screen: a place to drop a file, examples to try, and recent work."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton

from somviewer.gui.base.controls import (
    STRETCH,
    button,
    clear_layout,
    column,
    described,
    frame,
    having,
    label,
    row,
    scrolling,
    with_role,
)
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.files.recent import recent_files, recent_title
from somviewer.gui.rendering.marks import CENTRE
from somviewer.gui.views.task import Example


class Welcome(Panel):
    def __init__(
        self,
        session: Session,
        examples: Sequence[Example],
        browse: Callable[[], None],
        open_paths: Callable[[list[Path]], None],
    ) -> None:
        super().__init__(session)
        self._open_paths = open_paths
        self._icons: list[tuple[QLabel, str]] = []
        logo = QLabel(pixmap=icon("somviewer").pixmap(52, 52))
        words = column(label("somviewer", "hero"), label("See your data on a self-organizing map.", "muted"), spacing=0)
        self.open_button = button("Open a file…", browse, "primary")
        kinds = label(
            "CSV, Excel, Parquet, NumPy, NetCDF, GeoTIFF, pictures and other tools' maps, or paste cells", "muted"
        )
        invitation = column(STRETCH, spacing=10, margin=22)
        for widget in (label("Drop a table or a map here", "title"), kinds, self.open_button):
            invitation.addWidget(widget, alignment=CENTRE)
        invitation.addStretch()
        self.drop_zone = frame(invitation, "drop")
        self.drop_zone.setMinimumHeight(140)
        self.examples = [self._tile(example) for example in examples]
        self.recent_title, self.recent = label("Recent", "heading"), column(spacing=0)
        tiles, across_count = having(QGridLayout(), spacing=10), math.ceil(len(examples) / math.ceil(len(examples) / 4))
        for index, tile in enumerate(self.examples):
            tiles.addWidget(tile, *divmod(index, across_count))
        page = frame(
            column(
                row(logo, words, STRETCH, spacing=14),
                self.drop_zone,
                column(label("Try an example", "heading"), tiles),
                column(self.recent_title, self.recent, spacing=3),
                spacing=18,
            )
        )
        page.setMaximumWidth(860)
        across = row(STRETCH, page, STRETCH)
        across.setStretch(1, 100)
        self.setLayout(column(scrolling(frame(column(STRETCH, across, STRETCH, margin=20)), "First screen")))

    def refresh(self) -> None:
        for holder, name in self._icons:
            holder.setPixmap(icon(name, self.session.theme.accent).pixmap(20, 20))
        clear_layout(self.recent)
        entries = recent_files()[:5]
        self.recent_title.setVisible(bool(entries))
        for paths in entries:
            folder = label(str(paths[0].parent), "muted")
            folder.setMinimumWidth(1)
            link = button(recent_title(paths), partial(self._open_paths, paths), "link")
            self.recent.addWidget(frame(row(link, folder, STRETCH, spacing=10)))

    def show_drag(self, is_over: bool) -> None:
        self.drop_zone.setProperty("active", is_over)
        self.drop_zone.style().polish(self.drop_zone)

    def _tile(self, example: Example) -> QPushButton:
        tile = with_role(described(having(QPushButton(), minimumHeight=92), example.title), "tile")
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        tile.clicked.connect(lambda: example.start())
        self._icons.append((holder := QLabel(), example.icon))
        heading = row(holder, label(example.title, "strong"), STRETCH, spacing=8)
        tile.setLayout(column(heading, label(example.about, "muted", wrap=True), STRETCH, margin=10, spacing=4))
        return tile
