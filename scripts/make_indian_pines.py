"""Make resources/examples/indian-pines.tif from an .npz file with the scene's `bands` and `classes`."""

import sys
from pathlib import Path

import numpy as np
import tifffile

CROPS = (
    "alfalfa", "corn, no till", "corn, min till", "corn", "grass, pasture", "grass, trees", "grass, mowed",
    "hay, windrowed", "oats", "soybean, no till", "soybean, min till", "soybean, clean", "wheat", "woods",
    "buildings, drives", "stone, steel towers",
)  # fmt: skip

with np.load(sys.argv[1]) as scene:
    bands = np.rint(scene["bands"].reshape(145, 145, 50, 4).mean(3))
    planes = np.dstack([bands, scene["classes"]]).astype(np.uint16).transpose(2, 0, 1)
items = [f'<Item name="CLASS_{code}" sample="50">{crop}</Item>' for code, crop in enumerate(CROPS, 1)]
items.append('<Item name="DESCRIPTION" sample="50" role="description">crop</Item>')
tifffile.imwrite(
    Path(__file__).parent.parent / "resources/examples/indian-pines.tif",
    planes,
    photometric="minisblack",
    planarconfig="separate",
    compression="zlib",
    predictor=True,
    metadata=None,
    extratags=[(42112, "s", 0, f"<GDALMetadata>{''.join(items)}</GDALMetadata>"), (42113, "s", 0, "0")],
)
