"""Time monitoring and, given a folder with the Tennessee Eastman files (d00.dat, d00_te.dat...), measure its rates."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from benchmark_tools import best_of, case_name, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import trajectory

CASES = [(10_000, 52, 20), (100_000, 32, 30), (1_000_000, 32, 50)]
ONSET = 160


def print_rates(folder):
    normal = np.loadtxt(folder / "d00.dat").T
    runs = {int(path.name[1:3]): np.loadtxt(path) for path in sorted(folder.glob("d??_te.dat"))}
    som, quiet = sv.calibrate(sv.train(normal), normal), runs.pop(0)
    own = som.with_limit(float(np.quantile(som.evaluate(normal).distance, 0.99)))
    print_header("Limit from", "Limit", "False alarms on d00_te")
    for name, each in (("blocks left out", som), ("the training rows' own errors", own)):
        print_row(name, each.limit, f"{sv.monitor(each, quiet).alarm.mean():.1%}")
    print_header("Fault", "Rows in alarm after the onset")
    for fault, run in runs.items():
        print_row(fault, f"{sv.monitor(som, run).alarm[ONSET:].mean():.1%}")
    print_header("Sensors missing at random", "False alarms on d00_te", "Fault 1", "Fault 2")
    chance = np.random.default_rng(0).random(quiet.shape)
    for share in (0, 0.1, 0.3, 0.5):
        alarms = [sv.monitor(som, np.where(chance < share, np.nan, run)).alarm for run in (quiet, runs[1], runs[2])]
        print_row(f"{share:.0%}", f"{alarms[0].mean():.1%}", *(f"{alarm[ONSET:].mean():.1%}" for alarm in alarms[1:]))


def time_case(rows, features, side):
    data = sv.Dataset(clustered(rows, features))
    training, som = best_of(partial(sv.train, data, sv.Grid(side, side)), 2)
    calibration, som = best_of(partial(sv.calibrate, som, data), 2)
    monitoring, found = best_of(lambda: sv.episodes(sv.monitor(som, data)), 3)
    averaging, _ = best_of(partial(trajectory, found.monitoring, Timeline.of(data), None, 100), 3)
    print_row(case_name(rows, features, side), training, calibration, monitoring, averaging)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    print_versions()
    if folder:
        print_rates(folder)
    print_header("Rows x features, map", "Train (s)", "Calibrate (s)", "Monitor (s)", "Trajectory of 100-row means (s)")
    for case in CASES:
        time_case(*case)


if __name__ == "__main__":
    main()
