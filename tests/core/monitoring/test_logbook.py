import numpy as np

import somviewer as sv
from somviewer.core.monitoring.logbook import AlarmRemark, Logbook, alarm_table
from somviewer.core.monitoring.timeline import Timeline
from tests.core.monitoring.plants import calibrated, faulty, plant

ROWS = Timeline.by(None, 100)


def test_periods_join_and_split():
    book = Logbook().marking(ROWS, slice(10, 20)).marking(ROWS, slice(50, 60)).accepting(ROWS, slice(20, 30))
    assert (book.normal, book.accepted) == (((11, 30), (51, 60)), ((21, 30),))
    book = book.marking(ROWS, slice(24, 55), False)
    assert (book.normal, book.accepted) == (((11, 24), (56, 60)), ((21, 24),))


def test_a_remark_stays_with_its_alarm_under_another_rule():
    som, data = calibrated(), sv.Dataset(faulty(), calibrated().names)
    first = sv.episodes(sv.monitor(som, data))[0]
    book = Logbook().remarking([AlarmRemark(first.start, first.end, "2024-03-05 08:00", "Valve stuck")])
    found = sv.episodes(sv.monitor(som.with_limit(hold=1), data))
    assert book.are_acknowledged(found).tolist() == [True, False]
    table = {column.name: column.array().tolist() for column in alarm_table(found, book)}
    assert (table["first_row"], table["note"]) == ([121, 51], ["", "Valve stuck"])
    assert not book.remarking([AlarmRemark(found[0].start, found[0].end)])


def test_the_table_has_dates_and_may_be_empty():
    som = calibrated()
    start = alarm_table(sv.episodes(sv.monitor(som, plant(faulty()))))[0]
    assert start.array()[1] == np.datetime64("2024-03-04T00:50")
    assert not len(alarm_table(sv.episodes(sv.monitor(som, plant(faulty()[:20]))))[0].cells)


def test_a_project_keeps_its_logbooks(tmp_path):
    book = Logbook().accepting(ROWS, slice(3, 9)).remarking([AlarmRemark(1.5, 2, "today", "<b>ü</b>")])
    sv.write_project(sv.Project((plant(faulty()),), logbooks={"data": book}), tmp_path / "p.som.h5")
    assert sv.read_project(tmp_path / "p.som.h5").logbooks == {"data": book}
