"""Time monitoring and, given a folder with the Tennessee Eastman files (d00.dat, d00_te.dat...), measure its rates."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from benchmark_tools import best_of, case_name, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.calibration import DELAY, HOLD, QUANTILE
from somviewer.core.monitoring.state_fitting import FOLDS, folds
from somviewer.core.monitoring.trajectory import trajectory
from somviewer.core.monitoring.verdicts import Latch
from somviewer.workspace import edits

CASES = [(10_000, 52, 20), (100_000, 32, 30), (1_000_000, 32, 50)]
ONSET = 160


def mahalanobis(normal):
    mean, spread = normal.mean(0), normal.std(0)
    precision = np.linalg.pinv(np.corrcoef(normal.T), hermitian=True)
    return lambda rows: np.sqrt((((z := (rows - mean) / spread) @ precision) * z).sum(1, keepdims=True))


def pca(normal):
    """The roots of Hotelling's T² in the components that hold 90% of the variance, and of the residual Q."""
    mean, spread = normal.mean(0), normal.std(0)
    variances, axes = (each[..., ::-1] for each in np.linalg.eigh(np.corrcoef(normal.T)))
    kept = int(np.searchsorted(np.cumsum(variances) / variances.sum(), 0.9)) + 1

    def scores(rows):
        squares = ((rows - mean) / spread @ axes) ** 2
        return np.sqrt(np.column_stack([(squares[:, :kept] / variances[:kept]).sum(1), squares[:, kept:].sum(1)]))

    return scores


def peer(fit, normal, delay, hold):
    """A textbook method, with limits from the same blocks left out. Several statistics share the false alarms."""
    fold, scores = folds(len(normal)), fit(normal)
    held = np.vstack([fit(normal[fold != each])(normal[fold == each]) for each in range(FOLDS)])
    limits = np.quantile(held, 1 - (1 - QUANTILE) / held.shape[1], axis=0)
    rule = Limits(1.0, delay, hold, float(np.quantile((held / limits).max(1), 0.95)) if hold > 1 else 1.0)
    return lambda rows: Latch().through((scores(rows) / limits).max(1), rule)[0]


def methods(normal):
    """Each method's name, with a function from rows to their alarms."""
    som = sv.calibrate(sv.train(normal), normal)
    bare = som.replace(limits=None).with_limit(som.limit)
    return {
        "somviewer": lambda rows: sv.monitor(som, rows).alarm,
        "somviewer's score, row by row": lambda rows: sv.monitor(som, rows).score > som.limit,
        "Quantization error, row by row": lambda rows: sv.monitor(bare, rows).alarm,
        "PCA, row by row": peer(pca, normal, 1, 1),
        "PCA, delay and hold": peer(pca, normal, DELAY, HOLD),
        "Mahalanobis, row by row": peer(mahalanobis, normal, 1, 1),
        "Mahalanobis, delay and hold": peer(mahalanobis, normal, DELAY, HOLD),
    }


def caught(alarms, runs):
    return f"{np.mean([alarms(run)[ONSET:].mean() for run in runs]):.1%}"


def print_rates(folder):
    normal = np.loadtxt(folder / "d00.dat").T
    runs = {int(path.name[1:3]): np.loadtxt(path) for path in sorted(folder.glob("d??_te.dat"))}
    quiet, faults, one_mode = runs.pop(0), list(runs.values()), methods(normal)
    print_header("Method", "False alarms on d00_te", "Before the onsets", "Faulty rows caught")
    for name, alarms in one_mode.items():
        early = np.mean([alarms(run)[:ONSET].mean() for run in faults])
        print_row(name, f"{alarms(quiet).mean():.1%}", f"{early:.1%}", caught(alarms, faults))

    som = sv.calibrate(sv.train(normal), normal)
    shown = ["somviewer", "PCA, delay and hold", "Mahalanobis, delay and hold"]
    print_header("Fault", "Alarms", *shown)
    for fault, run in runs.items():
        print_row(fault, len(sv.episodes(sv.monitor(som, run))), *(caught(one_mode[name], [run]) for name in shown))

    # The second half of the normal period gets other set points: every third sensor is 8 standard deviations higher.
    shift = 8 * normal.std(0) * (np.arange(normal.shape[1]) % 3 == 0)
    two_modes = methods(normal + np.outer(np.arange(len(normal)) >= len(normal) // 2, shift))
    print_header("With two modes", "False alarms in both", "Rows halfway caught", "Faulty rows caught")
    for name in shown:
        alarms = two_modes[name]
        false = np.mean([alarms(quiet), alarms(quiet + shift)])
        print_row(name, f"{false:.1%}", f"{alarms(quiet + shift / 2).mean():.1%}", caught(alarms, faults))

    print_header("Values missing at random", "False alarms on d00_te", "Faulty rows caught")
    chance = np.random.default_rng(0).random(quiet.shape)
    for share in (0.1, 0.3, 0.5):
        thinned = [np.where(chance < share, np.nan, run) for run in (quiet, *faults)]
        alarms = one_mode["somviewer"]
        print_row(f"{share:.0%}", f"{alarms(thinned[0]).mean():.1%}", caught(alarms, thinned[1:]))


def time_case(rows, features, side):
    data = sv.Dataset(clustered(rows, features))
    training, som = best_of(partial(sv.train, data, sv.Grid(side, side)), 2)
    calibration, som = best_of(partial(sv.calibrate, som, data), 2)
    monitoring, found = best_of(lambda: sv.episodes(sv.monitor(som, data)), 3)
    averaging, _ = best_of(partial(trajectory, found.monitoring, found.timeline, None, 100), 3)
    print_row(case_name(rows, features, side), training, calibration, monitoring, averaging)


def time_following(rows, features=32, tries=7):
    """Median seconds from writing a row until the status has it, until the curve has it, and of CPU until idle."""
    from staging import stage_window

    from tests.gui.driving import below, settle, wait_until

    values, times = clustered(rows + tries + 1, features).round(3), np.arange(rows + tries + 1).astype("M8[s]")
    data = sv.Dataset(values, [f"sensor {index}" for index in range(features)], time=times)
    normal = data.take(slice(5000))
    with tempfile.TemporaryDirectory() as folder, stage_window() as window:
        # As after a rotation, the file has only the table's last rows.
        sv.write_data(data.take(slice(rows - 100, rows)), path := Path(folder, "live.csv"))
        edits.add(window.workspace, [data.take(slice(rows))], [sv.calibrate(sv.train(normal), normal)], path=path)
        settle(window)
        window.commands["task_monitor"].trigger()
        wait_until(lambda: below(window).answer and window.session.is_idle, 3600)
        window.commands["follow"].trigger()
        strip, timeline, seconds = window.tasks.current.status, below(window), []
        for row in range(rows, rows + tries + 1):
            with path.open("a") as file:
                file.write(f"{','.join(map(str, values[row]))},{str(times[row]).replace('T', ' ')}\n")
            start, cpu, text = time.monotonic(), time.process_time(), timeline.answer.watch.timeline.text(row)
            wait_until(lambda text=text: f"Latest row: {text}." in strip.status.detail, 600)
            told = time.monotonic() - start
            wait_until(lambda row=row: len(timeline.answer.watch.timeline.rows) > row, 600)
            drawn = time.monotonic() - start
            wait_until(lambda: window.session.is_idle, 600)
            seconds.append((told, drawn, time.process_time() - cpu))
            wait_until(lambda start=start: time.monotonic() > start + 2)
    # The first row also waits for the table to get room to grow.
    print_row(f"{rows:,} x {features}", *np.median(seconds[1:], axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--rates-only", action="store_true", help="leave out the timings")
    parser.add_argument("--follow", type=int, nargs="+", metavar="ROWS", help="time only following, at these lengths")
    parsed = parser.parse_args()
    print_versions()
    if parsed.follow:
        print_header("Followed table", "Status and newest point (s)", "Table and curves (s)", "CPU, all views (s)")
        for rows in parsed.follow:
            time_following(rows)
        return
    if parsed.folder:
        print_rates(parsed.folder)
    if not parsed.rates_only:
        titles = "Train (s)", "Calibrate (s)", "Monitor (s)", "Trajectory of 100-row means (s)"
        print_header("Rows x features, map", *titles)
        for case in CASES:
            time_case(*case)


if __name__ == "__main__":
    main()
