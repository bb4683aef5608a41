"""Time reading, training and drawing on a made-up daily global field of 73 x 144 cells, packed as NCEP's are.

    python scripts/benchmark_fields.py FOLDER YEARS

The file is written to FOLDER if it is not there. From 70 years on it stays in the file and is read in chunks.
"""

import resource
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import netCDF4
import numpy as np

import somviewer as sv


def write_field(path: Path, days: int) -> None:
    north, east = np.linspace(90, -90, 73), np.arange(144) * 2.5
    y, x = np.meshgrid(np.radians(north), np.radians(east), indexing="ij")
    waves = np.array(
        [np.cos(y) * np.sin(k * x + p) * np.cos(j * y) / k for k in (1, 2, 3, 5) for j in (1, 4) for p in (0, 1.6)]
    )
    random = np.random.default_rng(0)
    with netCDF4.Dataset(path, "w") as file:
        for name, values, units in (
            ("time", np.arange(days), "days since 1900-01-01"),
            ("lat", north, "degrees_north"),
            ("lon", east, "degrees_east"),
        ):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", (name,)).units = units
            file[name][:] = values
        pressure = file.createVariable("slp", "i2", ("time", "lat", "lon"))
        pressure.setncatts({"units": "Pa", "scale_factor": 1.0, "add_offset": 101_000.0})
        for start in range(0, days, 365):
            pressure[start : start + 365] = 101_000 + np.tensordot(random.normal(0, 500, (365, len(waves))), waves, 1)


@contextmanager
def timed(step: str):
    started = time.process_time()
    yield
    print(f"{step:<12}{time.process_time() - started:6.1f} s of CPU time")


def main(folder: str, years: str) -> None:
    if not (path := Path(folder) / f"slp-{years}.nc").exists():
        write_field(path, 365 * int(years))
    with timed("read"):
        data = sv.read_data(path)
    with timed("train"):
        som = sv.train(data, anomalies="month")
    with timed("evaluate"):
        ev = som.evaluate(data)
    with timed("in time"):
        sv.frequency_table(ev)
    with timed("composites"):
        sv.composites(ev, data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{data}, {4 * len(data) * len(data.names) / 1e9:.2f} GB, {som.graph}; peak memory {peak:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
