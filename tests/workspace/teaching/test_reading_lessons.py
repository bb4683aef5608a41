"""The lessons on reading a map show what their texts say."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from tests.workspace.teaching.stages import Exhibited, Shown


def test_both_errors_and_goodness():
    pages = [Shown("errors", number) for number in range(1, 7)]
    twisted, whole = pages[4:]
    assert [page.probe().steps for page in pages] == [1, 1, 6, 6, 6, 1]
    assert pages[3].says(f" {twisted.te:.0%}")
    assert all(page.says(f"{page.run.now.goodness[0][0]:.2f}") for page in (twisted, whole))
    assert twisted.flipped > 0.25
    assert whole.flipped == whole.te == 0
    assert 0.9 < whole.qe / twisted.qe < 1
    large = Shown("errors", 7)
    assert large.says(f"{twisted.qe:.3f} and {twisted.te:.0%}", f"falls to {large.qe:.3f}", f"rises to {large.te:.0%}")


def test_the_map_alone_reveals_three_blobs():
    valley, ridge, hits, planes = (Shown("reading", number) for number in (2, 3, 4, 5))
    heights = valley.som.u_matrix().ravel()
    links = [valley.som.distances(*valley.som.edges[(valley.som.edges == u).any(1)].T) for u in range(len(heights))]
    assert valley.says("median length") and np.allclose(heights, [np.median(each) for each in links])
    is_low = heights < np.median(heights)
    assert connected_components(valley.som.edge_matrix[is_low][:, is_low])[0] == 3
    assert is_low[valley.probe().first]
    assert heights[ridge.probe().first] > 2 * np.median(heights)
    assert hits.says(f"The {(hits.hits == 0).sum()} units")
    assert heights[hits.hits == 0].min() > 1.5 * np.median(heights)
    x, y = planes.som.prototypes[planes.probe().first]
    assert 0.4 < x < 0.6 < 0.75 < y


def test_a_map_magnifies_a_dense_corner():
    shown = Shown("reading", 6)
    in_corner, heights = shown.som.prototypes.max(1) < 1 / 3, shown.som.u_matrix().ravel()
    assert round((shown.toy.rows.max(1) < 1 / 3).mean(), 1) == 0.5
    assert shown.says(f"{in_corner.sum()} of the {shown.som.units}")
    assert heights[in_corner].mean() < 0.6 * heights[~in_corner].mean()


def test_a_ridge_parts_the_gentoo_and_the_planes_say_why():
    shown = Exhibited("penguins", 1)
    bmu, species, heights = shown.found.bmu, shown.labels("species"), shown.som.u_matrix().ravel()
    assert shown.says(f"{shown.found.mapped_rows} penguins")
    units = {name: bmu[(species == name) & (bmu >= 0)] for name in ("Adelie", "Chinstrap", "Gentoo")}
    is_low = heights < 0.6 * heights.max()
    valleys = np.full(len(heights), -1)
    valleys[is_low] = connected_components(shown.som.edge_matrix[is_low][:, is_low])[1]
    home = {name: np.median(valleys[own]) for name, own in units.items()}
    assert home["Adelie"] == home["Chinstrap"] != home["Gentoo"]
    assert np.isin(units["Adelie"], units["Chinstrap"]).mean() < 0.15
    assert (units["Gentoo"] % 10).min() >= 6
    adelie, chinstrap, gentoo = (shown.som.codebook[own].mean(0) for own in units.values())
    assert np.sign(gentoo - adelie).tolist()[1:] == np.sign(gentoo - chinstrap).tolist()[1:] == [-1, 1, 1]
    assert (chinstrap - adelie)[0] > 2 * np.abs(chinstrap - adelie)[1:].max()
    assert np.corrcoef(shown.planes["flipper_length_mm"], shown.planes["body_mass_g"])[0, 1] > 0.9


def test_both_errors_of_the_penguins():
    worst, twisted, large = (Exhibited("penguins", number) for number in (4, 5, 6))
    found, row = worst.found, worst.exhibit.row
    error, bills = f"{found.quantization_error:.2f}", found.data.values[:, 0]
    assert row == np.nanargmax(found.distance)
    assert worst.says(
        f"is {error}",
        f"Row {row + 1}",
        f"{found.distance[row]:.2f}",
        f"{bills[row]:g} mm",
        worst.labels("species")[row],
    )
    assert f"error {error}" in worst.summary
    assert (bills > bills[row]).sum() == 1
    assert found.data.values[row, 3] < np.nanmedian(found.data.values[:, 3])
    row = twisted.exhibit.row
    steps = len(found.map.path(found.bmu[row], found.second_bmu[row])) - 1
    assert twisted.says(
        f"Only {found.is_topographic_error.sum()} of",
        f"{found.topographic_error:.1%}",
        f"row {row + 1}",
        f"{steps} steps",
    )
    assert large.som.units == 4 * found.map.units
    assert large.says(
        f"from {error} to {large.found.quantization_error:.2f}", f"rises to {large.found.topographic_error:.1%}"
    )
    assert (large.found.hits == 0).mean() > 0.25
