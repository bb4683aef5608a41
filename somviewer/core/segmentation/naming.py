"""Names for segments, from what sets them apart."""

from collections import Counter

import numpy as np

from somviewer.core.data.columns import distinct_names
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.segmentation.profiles import Profile, Trait, profile

# In standard deviations. A trait that departs less is not worth a word.
_NOTABLE = 0.3
# One that departs less than this is only "medium" beside a segment that departs twice as far the same way.
_CLEAR = 1.0


def suggest_segment_names(ev: Evaluation) -> dict[int, str]:
    """A name for each segment that has rows, by index, to pass to `Map.with_segment_names`.

    A segment that is nearly the same as one class of a label is named after it. Any other is named after the features
    in which it departs most from all rows, as in "High Debt, low Income". A segment between two others is "medium",
    and one beyond another high one "very high".
    """
    return suggested_names(profile(ev))


def suggested_names(found: Profile) -> dict[int, str]:
    features = [trait for trait in found.traits if trait.is_feature]
    departures = np.array([trait.distinctions() for trait in features]).reshape(len(features), len(found.names))
    phrases = {
        index: _class_of(found, index) or _phrases(features, departures, index)
        for index in np.flatnonzero(found.sizes).tolist()
    }
    repeats = Counter(tuple(sorted(own[:2])) for own in phrases.values())
    names = [", ".join(own[: 2 if repeats[tuple(sorted(own[:2]))] == 1 else 3]) for own in phrases.values()]
    names = [
        name.capitalize()[0] + name[1:] if name.startswith(("very ", "high ", "medium ", "low ", "no ")) else name
        for name in names
    ]
    return dict(zip(phrases, distinct_names([name or "Near average" for name in names]), strict=True))


def _class_of(found: Profile, index: int) -> list[str]:
    """The class that most of a segment's rows have and few others do, if there is one."""
    best, names = 0.8, []
    for trait in found.traits:
        if trait.category is not None and not trait.is_feature:
            precision = trait.means[index]
            if (match := min(precision, precision * found.shares[index] / trait.means[-1])) > best:
                # "Gentoo" is a name by itself, but "yes" or "3" is not.
                is_name = (
                    len(trait.category) > 3 and trait.category.istitle() and trait.category not in ("True", "False")
                )
                best, names = match, [trait.category if is_name else trait.title]
    return names


def _phrases(traits: list[Trait], departures: np.ndarray, index: int) -> list[str]:
    """Up to three, the strongest first and one for each column. `departures` is traits x segments."""
    own, phrases = departures[:, index], dict[str, str]()
    others = np.delete(departures, index, 1) * np.sign(own)[:, None]
    rival = others.max(1, initial=0)
    is_medium, is_extreme = (
        np.abs(own) < np.minimum(_CLEAR, rival / 2),
        (rival > _CLEAR / 2) & (np.abs(own) > rival + _CLEAR / 2),
    )
    for place in np.lexsort((-np.abs(own), is_medium)):
        trait, is_high = traits[place], own[place] > 0
        if abs(own[place]) < _NOTABLE or len(phrases) == 3:
            continue
        if trait.category is None:
            is_none = not is_high and trait.is_share and trait.means[index] < 0.05
            level = "no" if is_none else "medium" if is_medium[place] else "high" if is_high else "low"
            phrases[trait.column] = f"{'very ' * bool(is_extreme[place] and not is_none)}{level} {trait.column}"
        elif is_high and trait.means[index] > 0.5:
            phrases.setdefault(trait.column, trait.title)
    return list(phrases.values())
