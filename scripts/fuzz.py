"""Give the parsers damaged input. Anything but a result or an InputError is a fault, and is printed once per place.

python scripts/fuzz.py [expressions] [projects] [files] [--tries N] [--seed N]
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py

import somviewer as sv
from somviewer.core.data.expressions.conditions import rows_found, rows_where
from somviewer.resources import resource

SAMPLES = Path(__file__).resolve().parent.parent / "tests" / "data"
PACKAGE = str(Path(sv.__file__).parent)
_WORDS = """and or not in between is missing ( ) ( ) , , + - * / ^ % = != < > <= >= ' " ` [ ] log sqrt abs if min max
row year sex island body_mass_g bill Dream male 0 1 -1 2,5 1e308 1e999 nan 2008-13-45 2008-01 ² ٣ \0 \\ …"""
WORDS = _WORDS.split()
ODD_VALUES = (None, True, -1, 0, 10**30, 1e300, 0.5, "", "x", [], [[]], [-1, 10**9], {}, {"array": "none"})
ODD_BYTES = (b"", b"\n", b" ", b"-1", b"0", b"9" * 20, b"nan", b"1e999", b'"', b"\xff", b"\0", b"%", b"#", b"@", b"$")
# What was tried, and the call that tries it.
Try = tuple[str, Callable[[], Any]]


def expressions(chance: random.Random, _: Path) -> Iterator[Try]:
    data = sv.read_data(resource("examples", "penguins.csv"))
    readers = partial(rows_where, data.columns), partial(rows_found, data.columns), partial(data.with_column, "new")
    while True:
        text = chance.choice([" ", " ", ""]).join(chance.choices(WORDS, k=chance.randint(1, 7)))
        yield text, partial(chance.choice(readers), text * chance.choice([1] * 50 + [2000]))


def projects(chance: random.Random, folder: Path) -> Iterator[Try]:
    """Files of each format version, with one value of their JSON changed or dropped."""
    sources = sorted((SAMPLES / "release-1.0").glob("*.som.h5"))
    data = sv.read_data(resource("examples", "penguins.csv")).with_column("ratio", "bill_length_mm / bill_depth_mm")
    som = sv.calibrate(sv.segment(sv.train(data, sv.Grid(4, 5), targets=["sex"]), data), data)
    sv.write_map(som, today := folder / "today.som.h5", data=data)
    while True:
        shutil.copy(source := chance.choice([*sources, today, today]), path := folder / "damaged.som.h5")
        with h5py.File(path, "r+") as file:
            group = file[chance.choice(["/", "data/0", "maps/0"] if source == today else ["/", "/", "/", "maps/0"])]
            change = _damage(info := json.loads(group.attrs["info"]), chance)
            group.attrs["info"] = json.dumps(info)
        yield f"{source.name} {change}", partial(_use, path)


def files(chance: random.Random, folder: Path) -> Iterator[Try]:
    """The tests' small text files, with a few bytes changed."""
    small = (path for path in sorted(SAMPLES.rglob("*.*")) if path.is_file() and path.stat().st_size < 60_000)
    sources = [path for path in small if path.suffix not in (".md", ".json") and b"\0" not in path.read_bytes()]
    while True:
        content = bytearray((source := chance.choice(sources)).read_bytes())
        for _ in range(chance.randint(1, 3)):
            at = int(len(content) * chance.random() ** 4)
            content[at : at + chance.choice([0, 1, 3, 30])] = chance.choice(ODD_BYTES)
        (path := folder / source.name).write_bytes(content)
        yield f"{source.name} {bytes(content[:200])!r}", partial(_use, path)


def _damage(value: Any, chance: random.Random) -> str:
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and chance.random() < 0.85:
        return f"{key}/{_damage(value[key], chance)}"
    if chance.random() < 0.15:
        del value[key]
        return f"{key} dropped"
    value[key] = chance.choice(ODD_VALUES)
    return f"{key} = {value[key]!r}"


def _use(path: Path) -> None:
    project = sv.read_file(path)
    for som in project.maps:
        som.u_matrix()
        for data in project.datasets[:1]:
            sv.row_table(som.evaluate(data))


def main() -> int:
    kinds = {each.__name__: each for each in (expressions, projects, files)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(kinds))
    parser.add_argument("--tries", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options, faults = parser.parse_args(), Counter[str]()
    if not kinds.keys() >= set(options.kinds):
        parser.error(f"the kinds are {', '.join(kinds)}")
    warnings.simplefilter("ignore")
    for kind in options.kinds:
        refused = 0
        with tempfile.TemporaryDirectory() as folder:
            tries = kinds[kind](random.Random(options.seed), Path(folder))
            for _, (what, attempt) in zip(range(options.tries), tries, strict=False):
                try:
                    attempt()
                except sv.InputError:
                    refused += 1
                except Exception as error:
                    frames = traceback.extract_tb(error.__traceback__)
                    last = next((each for each in reversed(frames) if each.filename.startswith(PACKAGE)), frames[-1])
                    faults[place := f"{Path(last.filename).name}:{last.lineno}"] += 1
                    if faults[place] == 1:
                        print(f"{place} {error!r:.150}\n    from {what:.300}", flush=True)
        print(f"{kind}: {options.tries:,} tries, {refused:,} refused with a message, {faults.total()} faults so far.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
