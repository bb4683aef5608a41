"""A map after columns of its data have been renamed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import renamed_calculations
from somviewer.core.data.expressions.conditions import renamed_condition
from somviewer.core.data.renaming import renamed_feature
from somviewer.core.maps.map import Map


def with_column_names(som: Map, data: Dataset, names: Mapping[str, str]) -> Map:
    """The map with checked new `names` for columns of `data`. It still takes tables that have the old ones."""
    recipe, settings = som.recipe, som.training.settings

    def new(name: str) -> str:
        return names.get(name, name)

    former = {new(name): old for name, old in ({name: name for name in names} | dict(recipe.former_names)).items()}
    recipe = replace(
        recipe,
        features=tuple(renamed_feature(feature, names) for feature in recipe.features),
        calculations=renamed_calculations(recipe.calculations, names),
        sources=tuple(replace(source, name=new(source.name)) for source in recipe.sources),
        former_names={name: old for name, old in former.items() if name != old},
    )
    changes: dict[str, Any] = {}
    if transforms := getattr(settings, "transforms", None):
        changes["transforms"] = {new(name): transform for name, transform in transforms.items()}
    if isinstance(condition := getattr(settings, "rows", None), str):
        changes["rows"] = renamed_condition(data.columns, condition, names)
    if isinstance(magnitude := getattr(settings, "magnitude", None), str) and magnitude not in ("error", "constant"):
        changes["magnitude"] = new(magnitude)
    targets = {
        new(name): replace(target, name=new(name), calculations=renamed_calculations(target.calculations, names))
        for name, target in som.targets.items()
    }
    if (limits := som.limits) and (normal := limits.normal):
        checks = replace(normal.checks, categories={new(name): each for name, each in normal.checks.categories.items()})
        som = som.replace(limits=replace(limits, normal=replace(normal, checks=checks)))
    return som.replace(recipe=recipe, targets=targets).with_training(settings=replace(settings, **changes))
