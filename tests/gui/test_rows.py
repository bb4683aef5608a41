from PySide6.QtTest import QTest

from tests.gui.driving import below, settle


def retype(window, box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    settle(window)


def test_find_says_why_it_lists_nothing(trained):
    rows = below(trained)
    for query, said in (("island = Draem", "Did you mean 'Dream'?"), ("(year > 1", "')'"), ("year > 3000", "No row")):
        retype(trained, rows.search, query)
        assert rows.problem.isVisible()
        assert said in rows.problem.text()
    retype(trained, rows.search, "island = Dream or island = Biscoe")
    assert rows.table.isVisible()
    assert rows.count.text() == "292 of 344 rows"
