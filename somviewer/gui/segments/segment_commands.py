"""The commands that change and export the active map's segments."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.maps.unit_groups import numbered
from somviewer.core.segmentation.editing import merge_segments, paint_segment, split_segment
from somviewer.core.segmentation.naming import suggested_names
from somviewer.core.segmentation.segmenting import Divisions
from somviewer.formats.profile_workbook import write_segments
from somviewer.gui.base.command import Command
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import ask_text, ask_to_save
from somviewer.workspace.map.segment_findings import current_profile, described_rows, segmented_map, touched_segments
from somviewer.workspace.request import NOTHING, Request
from somviewer.workspace.table_sources import require_export
from somviewer.workspace.view_options import Pages
from somviewer.workspace.workspace import Workspace

_FORMATS = (("Excel workbook", [".xlsx"]), ("CSV", [".csv"]), ("Tab-separated text", [".tsv"]))


def change_count(workspace: Workspace, divisions: Divisions, count: int | None) -> None:
    """Give the active map so many of a method's segments. A run of such changes is one step of undo."""
    if som := workspace.map:
        workspace.change_map("change of segments", divisions.applied(som, count), merge=True)


def rename_segments(workspace: Workspace, names: dict[int, str]) -> None:
    if not ((som := workspace.map) and som.segments):
        return
    named = som.with_segment_names(names)
    assert named.segments
    for index in names:
        if named.segments.names.count(name := named.segments.names[index]) > 1:
            raise InputError(f"Another segment is called '{name}'. Choose another name, or merge the two.")
    if named.segments.names != som.segments.names:
        workspace.change_map("naming", named)


def ask_name(session: Session, index: int) -> None:
    """Ask for a segment's name, offering its own or else a suggested one."""
    workspace, som = session.workspace, session.workspace.map

    def offer(request: Request) -> str:
        own = segmented_map(request)[1].names[index]
        if own == numbered(index) and request.evaluation:
            return suggested_names(current_profile(request)).get(index, own)
        return own

    def name(text: str) -> None:
        if workspace.map is som:
            session.attempt(lambda: rename_segments(workspace, {index: text}))

    explanation = "The name is saved with the map, and new rows get it too."
    if som and som.segments and index < len(som.segments):
        session.ask(offer, lambda text: ask_text(session.window, "Name this segment", explanation, text, name))


def _suggest_names(session: Session) -> None:
    """Segments that the user has named keep their names."""
    workspace, before = session.workspace, session.workspace.map

    def take(names: dict[int, str]) -> None:
        if workspace.map is not before or not (before and (segments := before.segments)):
            return
        free = {i: name for i, name in names.items() if segments.names[i] == numbered(i) and name not in segments.names}
        rename_segments(workspace, free)
        if not free:
            session.noticed.emit("Every segment has a name. Clear a name to get a suggestion for it.")

    session.ask(lambda request: suggested_names(current_profile(request)), take)


def _edit(session: Session, action: str, change: Callable[[Map, list[int]], Map]) -> None:
    workspace = session.workspace
    som, touched = workspace.map, touched_segments(workspace)

    def take(changed: Map) -> None:
        if workspace.map is som:
            workspace.change_map(action, changed)
            workspace.commit(action, merge=True, selection=NOTHING)

    session.ask(lambda request: change(request.require_map(), touched), take)


def _gather(session: Session) -> None:
    units = (session.workspace.state.selection or NOTHING).units
    _edit(session, "new segment", lambda som, _: paint_segment(som, units))


def _export(session: Session) -> None:
    def write(path: Path) -> None:
        request = session.workspace.request().settled

        def work(_: object) -> None:
            require_export(request.state, path)
            write_segments(described_rows(request), path)

        session.run(f"Writing {path.name}", work, lambda _: session.noticed.emit(f"Wrote {path}"), essential=True)

    if data := session.workspace.data:
        ask_to_save(session.window, "Export the segments' profile", _FORMATS, f"{data.name} segments", write)


@dataclass(frozen=True)
class SegmentEdit:
    """A command on the segments that the selection touches, if it `applies` to so many. `title` is its button's."""

    title: str
    text: str
    key: str
    about: str
    applies: Callable[[int], bool]
    run: Callable[[Session], None]


EDITS = {
    "name_segment": SegmentEdit(
        "Name…", "&Name this segment…", "Shift+N", "Name the selected segment.", lambda count: count == 1,
        lambda session: ask_name(session, touched_segments(session.workspace)[0]),
    ),
    "merge_segments": SegmentEdit(
        "Merge", "&Merge", "M", f"Join the selected segments. {CONTROL}-click to select more than one.",
        lambda count: count > 1, partial(_edit, action="merging", change=merge_segments),
    ),
    "split_segment": SegmentEdit(
        "Split", "&Split", "S", "Cut the selected segment in two.", lambda count: count == 1,
        partial(_edit, action="splitting", change=lambda som, touched: split_segment(som, touched[0])),
    ),
    "new_segment": SegmentEdit(
        "", "Make a segment of the selected &units", "", "Move the selected units into a new segment.",
        lambda count: count > 0, _gather,
    ),
}  # fmt: skip


def segment_commands(session: Session) -> list[Command]:
    workspace = session.workspace

    def applies(edit: SegmentEdit) -> bool:
        return workspace.get(Pages).task == "segments" and edit.applies(len(touched_segments(workspace)))

    def can_name() -> object:
        return workspace.data and workspace.map and workspace.map.segments

    edits = [
        Command(name, "Edit/&Segments", edit.text, partial(edit.run, session), edit.key, partial(applies, edit))
        for name, edit in EDITS.items()
    ]
    return [
        replace(edits[0], starts_group=True),
        *edits[1:],
        Command("suggest_names", "Edit/&Segments", "Su&ggest names", partial(_suggest_names, session), "", can_name),
        Command("export_segments", "Edit/&Segments", "&Export the profile…", partial(_export, session), "",
                lambda: workspace.map and workspace.data),
    ]  # fmt: skip
