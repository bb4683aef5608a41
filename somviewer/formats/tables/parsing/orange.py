"""Orange's header of three rows: names, types and flags."""

import re
from collections.abc import Sequence

from somviewer.core.data.columns import Role

_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time")
_FLAGS: dict[str, Role] = {"class": "label", "meta": "label", "ignore": "ignored", "weight": "ignored"}
_FLAGS |= {flag[0]: role for flag, role in _FLAGS.items()}


def declared_roles(types: Sequence[str], flags: Sequence[str]) -> list[Role | None] | None:
    """Each column's role, or None for one with no type. None for rows that are not Orange's types and flags."""
    words = [[word for word in text.split() if "=" not in word] for text in (*flags, *[""] * len(types))]
    # A type may also be the list of a column's categories.
    are_types = any(kind in ("c", "continuous") for kind in types) and all(
        _TYPE.fullmatch(t) or " " in t or not t for t in types
    )
    if not are_types or not all(word in _FLAGS for each in words for word in each):
        return None
    unflagged: dict[str, Role | None] = {"": None, "t": None, "time": None, "s": "label", "string": "label"}
    return [
        _FLAGS[own[0]] if own else unflagged.get(kind, "label" if kind == "text" else "feature")
        for kind, own in zip(types, words, strict=False)
    ]
