"""What the monkey opens and types."""

import random
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import somviewer as sv
from somviewer.core.data.expressions.syntax import spelled
from somviewer.resources import resource
from tests.formats.rasters.scenes import bands, truth, write_tiff

TABLES = {
    "lacking.csv": "bill_length_mm,body_mass_g,<i>&\n40,3500,a\n,,b\n50,5000,\n",
    "constant.csv": "a,b\n5,1\n5,1\n5,1\n",
    "one.csv": "a\n1.5\n",
    "dates.csv": "when,x\n01/02/2024,1.5\n02/02/2024,2.5\n03/01/2024,0.5\n",
    "sites.csv": "lon,lat,Ca,Mg\n179,-17,1,2\n-179,-18,2,1\n-179,-18,3,5\n,,4,4\n",
    "codes.csv": "id;income;age;kind\n"
    + "".join(f"r{n};{2**n},5;{20 + n if n % 5 else -99};{n % 3}\n" for n in range(30)),
}
ODD_TEXTS = ("", " ", "a", "Gentoo", "<b>&", "=1+1", "0", "2,5", "-1", "7", "1e999", "日本", "x" * 300, "(", "-99 999")
CONDITIONS = ("{a} > 0", "{a} is missing", "row < 30", "row = 2", "row < 0", "{a} < {b} or row > 9", "QE > 1")
FITTING_TEXTS = {
    "Formula": ("{a} / {b}", "log({a})", "{a} - {a}", "{a} ^ 99", "{a} > {b}", "row"),
    "Rows to train on": CONDITIONS,
    "Find rows": CONDITIONS,
    "Sizes": ("2x3", "3x4, 20", "1x2"),
    "Last radii": ("1", "0 0.5"),
}


def text_for(field: str, columns: list[str], chance: random.Random) -> str:
    """Mostly what the field asks for, about these columns."""
    if field not in FITTING_TEXTS or chance.random() < 0.25:
        return chance.choice(ODD_TEXTS)
    a, b = (spelled(chance.choice(columns or ["x"])) for _ in range(2))
    return chance.choice(FITTING_TEXTS[field]).format(a=a, b=b)


def log_line(minute: int, chance: random.Random) -> str:
    """Three sensors, which part ways now and then after the first 200 minutes."""
    flow, fault = chance.gauss(0, 1), 6 * (minute > 200 and minute % 50 < 15)
    time = np.datetime64("2024-01-01T00:00") + np.timedelta64(minute, "m")
    return f"{time},{flow:.3f},{2 * flow + fault + chance.gauss(0, 0.2):.3f},{chance.gauss(9, 1):.3f}\n"


def make_files(folder: Path, seed: int) -> list[Path]:
    """Every kind of input, small. Beside each file is a damaged copy, which is not in the list."""
    rng, chance = np.random.default_rng(seed), random.Random(seed)
    for name in ("penguins.csv", "iris.csv", "animals.csv", "welfare.csv", "weather-europe.nc"):
        shutil.copy(resource("examples", name), folder)
    for name, text in TABLES.items():
        (folder / name).write_text(text)
    (folder / "log.csv").write_text("time,flow,level,heat\n" + "".join(log_line(n, chance) for n in range(300)))
    wells = np.c_[rng.uniform(5, 15, 60), rng.uniform(45, 55, 60), rng.lognormal(size=(60, 3))]
    np.savetxt(folder / "wells.csv", wells, "%.3f", ",", header="lon,lat,Ca,Mg,Cl", comments="")
    curves = np.sin(np.arange(30) / rng.uniform(2, 6, (50, 1)))
    np.savetxt(folder / "spectra.csv", curves, "%.3f", ",", header=",".join(map(str, range(850, 880))), comments="")
    np.save(folder / "rows.npy", rng.normal(size=(300, 4)))
    np.save(folder / "weights.npy", rng.normal(size=(3, 4, 4)))
    np.savez(folder / "arrays.npz", x=rng.normal(size=(40, 3)), pictures=rng.random((20, 6, 5)))
    write_tiff(folder / "scene.tif", bands())
    write_tiff(folder / "classes.tif", truth())
    for path in (folder / "photo.png", *(folder / "pictures" / "ab"[n % 2] / f"{n}.png" for n in range(8))):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(256, size=(12, 16, 3), dtype=np.uint8)).save(path)
    _write_maps(folder, rng)
    whole = sorted(folder.iterdir())
    for path in filter(Path.is_file, whole):
        content = bytearray(path.read_bytes())
        for place in rng.integers(len(content), size=3):
            content[place] = rng.integers(256)
        damaged(path).write_bytes(content[: int(len(content) * rng.choice([0.6, 1]))])
    return whole


def damaged(path: Path) -> Path:
    return path.with_name(f"damaged-{path.name}")


def _write_maps(folder: Path, rng: np.random.Generator) -> None:
    penguins = sv.read_data(folder / "penguins.csv")
    sv.write_data(penguins, folder / "penguins.xlsx")
    sv.write_data(penguins.take(slice(0, 40)), folder / "few.csv")
    sv.write_map(sv.grow_cells(penguins, units=15), folder / "mesh.som.h5")
    sv.write_map(sv.train(penguins, sv.Grid(1, 5)), folder / "chain.mat")
    sv.write_map(sv.Map(sv.Grid(3, 3, "rect"), rng.normal(size=(9, 4))), folder / "plain.cod")
    torus = sv.train(penguins, sv.Grid(4, 6, shape="torus"), targets=["species", "body_mass_g"])
    sv.write_map(sv.segment(torus, penguins), folder / "project.som.h5", data=penguins)
    log = sv.read_data(folder / "log.csv")
    normal = log.take(slice(0, 200))
    sv.write_map(sv.calibrate(sv.train(normal, sv.Grid(3, 4)), normal), folder / "log.som.h5", data=log)
    for name in ("wells.csv", "scene.tif"):
        data = sv.read_data(folder / name)
        sv.write_map(sv.train(data, sv.Grid(3, 4)), (folder / name).with_suffix(".som.h5"), data=data)
    weather = sv.read_data(folder / "weather-europe.nc", variable=["msl", "z500"], season="DJF", thin=3)
    sv.write_map(types := sv.train(weather, anomalies="month", epochs=2), folder / "weather.som.h5", data=weather)
    sv.write_patterns(types, folder / "patterns.nc")
