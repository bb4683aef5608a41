"""Where the panels sit around the views, how large they are, and which are folded away."""

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QSplitter, QWidget

_SIZES = {"left": 262, "right": 262, "lower": 168}


class Arrangement(QSplitter):
    """The data panel, then the views and the side panel over the lower one."""

    def __init__(self, left: QWidget, middle: QWidget, right: QWidget, lower: QWidget) -> None:
        super().__init__()
        upper, stack = QSplitter(), QSplitter(Qt.Orientation.Vertical)
        self._splitters = {"left": (self, 0), "right": (upper, 1), "lower": (stack, 1)}
        for name, widgets in (("right", (middle, right)), ("lower", (upper, lower)), ("left", (left, stack))):
            splitter, index = self._splitters[name]
            splitter.setHandleWidth(6)
            for widget in widgets:
                splitter.addWidget(widget)
            splitter.setCollapsible(1 - index, False)
            splitter.setStretchFactor(index, 0)
            splitter.setStretchFactor(1 - index, 1)
            splitter.setSizes([_SIZES[name], 400][:: 1 if index == 0 else -1])
            if isinstance(saved := QSettings().value(f"panels/{name}"), QByteArray):
                splitter.restoreState(saved)

    def is_open(self, name: str) -> bool:
        splitter, index = self._splitters[name]
        return splitter.sizes()[index] > 0

    def toggle(self, name: str) -> None:
        self.set_open(name, not self.is_open(name))

    def set_open(self, name: str, is_open: bool) -> None:
        splitter, index = self._splitters[name]
        if is_open != self.is_open(name):
            size = _SIZES[name] * is_open
            splitter.setSizes([size, sum(splitter.sizes()) - size][:: 1 if index == 0 else -1])

    def show_panels(self, shown: bool) -> None:
        """Hide all panels or bring them back, at the sizes that they had."""
        for splitter, index in self._splitters.values():
            if panel := splitter.widget(index):
                panel.setVisible(shown)

    def remember(self) -> None:
        for name, (splitter, _) in self._splitters.items():
            QSettings().setValue(f"panels/{name}", splitter.saveState())
