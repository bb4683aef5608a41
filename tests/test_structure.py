"""The shape of the source, and what a type checker makes of the API."""

import re
import subprocess
import sys
from pathlib import Path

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
