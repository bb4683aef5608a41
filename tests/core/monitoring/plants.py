"""Small processes to monitor."""

import numpy as np

import somviewer as sv

NAMES = ["flow", "level", "pressure", "temperature", "speed", "power"]


def readings(rows, seed=0):
    """Six sensors that follow two hidden states, with noise."""
    random = np.random.default_rng(seed)
    mixing = np.random.default_rng(99).normal(size=(2, len(NAMES)))
    return 10 + random.normal(size=(rows, 2)) @ mixing + 0.3 * random.normal(size=(rows, len(NAMES)))


def minutes(offsets):
    return np.datetime64("2024-03-04T00:00") + np.asarray(offsets).astype("timedelta64[m]")


def plant(values, first=0, **more):
    return sv.Dataset(values, NAMES, time=minutes(first + np.arange(len(values))), **more)


def calibrated():
    normal = plant(readings(400))
    return sv.calibrate(sv.train(normal), normal)


def faulty(rows=200):
    """Quiet but for the pressure in rows 50 to 69, and the speed in rows 120 to 124."""
    values = 10 + 0.5 * (readings(rows, seed=1) - 10)
    values[50:70, 2] += 15
    values[120:125, 4] -= 15
    return values


def csv_lines(values, first=0):
    times = minutes(first + np.arange(len(values)))
    return "".join(f"{time},{','.join(map(str, row))}\n" for time, row in zip(times, values.tolist(), strict=True))


def write_csv(path, values, first=0):
    path.write_text(f"time,{','.join(NAMES)}\n{csv_lines(values, first)}")
    return path


def append(path, text):
    with path.open("a") as file:
        file.write(text)
