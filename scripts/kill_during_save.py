"""Kill a process again and again while it saves a project, and check that the file is whole each time."""

import argparse
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import somviewer as sv


def project(rows: int, value: float) -> sv.Project:
    """A project in which every number is `value`, so that a mix of two saves shows."""
    som = sv.Map(sv.Grid(10, 10), np.full((100, 32), value))
    return sv.Project((sv.Dataset(np.full((rows, 32), value)),), (som,), view={"value": value})


def keep_saving(path: Path, rows: int) -> None:
    versions = [project(rows, 1.0), project(rows, 2.0)]
    while True:
        for version in versions:
            sv.write_project(version, path)


def is_whole(path: Path, rows: int) -> bool:
    found = sv.read_project(path)
    value, values = found.view["value"], np.asarray(found.datasets[0].values[:])
    return len(values) == rows and bool((values == value).all() and (found.maps[0].codebook == value).all())


def scratch_files(folder: Path) -> set[Path]:
    return set(folder.glob(".*.part*"))


def run(folder: Path, kills: int, rows: int) -> tuple[int, int, int]:
    """How many kills left a whole file, how many fell in mid-save, and how many scratch files one more save leaves."""
    path, moments = folder / "project.som.h5", random.Random(0)
    started = time.perf_counter()
    sv.write_project(project(rows, 0.0), path)
    duration, whole, in_mid_save = time.perf_counter() - started, 0, 0
    for _ in range(kills):
        before = scratch_files(folder)
        process = multiprocessing.get_context("spawn").Process(target=keep_saving, args=(path, rows), daemon=True)
        process.start()
        while process.is_alive() and scratch_files(folder) <= before:
            time.sleep(0.001)
        if not process.is_alive():
            raise RuntimeError("The saving process ended by itself.")
        time.sleep(moments.uniform(0, 2 * duration))
        process.kill()
        process.join()
        in_mid_save += bool(scratch_files(folder) - before)
        whole += is_whole(path, rows)
    sv.write_project(project(rows, 0.0), path)
    return whole, in_mid_save, len(list(folder.iterdir())) - 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        whole, in_mid_save, left = run(Path(scratch), options.kills, options.rows)
    print(f"{whole} of {options.kills} kills left a whole file.")
    print(f"{in_mid_save} fell in mid-save, and {left} scratch files remain after one more save.")
    sys.exit(whole < options.kills or left > 0)
