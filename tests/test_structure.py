"""The shape of the source, and what a type checker makes of the API."""

import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
SOURCES = list((ROOT / "somviewer").rglob("*.py"))


def test_a_type_checker_knows_the_api(tmp_path):
    right = [
        "sv.train(x, sv.Grid(2, 3), epochs=2, algorithm='sequential').evaluate(x).goodness + 1",
        "sv.train(data=x)",
    ]
    wrong = [
        "sv.trian(x)",
        "sv.train(x, nonsense=3)",
        "sv.train(x, epochs='2')",
        "sv.grow_cells(x, kernel='ep')",
        "sv.train(x).unit",
    ]
    (tmp_path / "user.py").write_text("\n".join(["import somviewer as sv; x = [[1.0]]", *right, *wrong]))
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--follow-imports=silent",
        f"--cache-dir={ROOT}/.mypy_cache/user",
        tmp_path / "user.py",
    ]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert sorted({int(line) for line in re.findall(r"user\.py:(\d+): error", output)}) == [4, 5, 6, 7, 8], output


def test_no_module_of_the_window_imports_itself_through_others():
    """Imports under TYPE_CHECKING count too."""
    graph = grimp.build_graph("somviewer", cache_dir=None)
    modules = {name for name in graph.modules if name.startswith("somviewer.gui")}
    order = TopologicalSorter({name: graph.find_modules_directly_imported_by(name) & modules for name in modules})
    assert len(list(order.static_order())) == len(modules) > 50


def test_no_folder_is_a_heap():
    assert [str(folder) for folder, files in Counter(path.parent for path in SOURCES).items() if files > 16] == []


def test_one_name_means_one_thing():
    modules = [path.stem for path in SOURCES if not path.stem.startswith("__")]
    classes = [
        name for path in SOURCES for name in re.findall(r"^class ([A-Z]\w*)", path.read_text("utf-8"), re.MULTILINE)
    ]
    assert [name for name, count in Counter([*modules, *classes]).items() if count > 1] == []
