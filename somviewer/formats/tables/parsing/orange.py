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
    # A type may also be the list of a column's categories, and a few columns may have been added without one.
    is_declared = [
        bool(_TYPE.fullmatch(kind) or " " in kind or not kind) and all(word in _FLAGS for word in own)
        for kind, own in zip(types, words, strict=False)
    ]
    if not {"c", "continuous"} & set(types) or 4 * sum(is_declared) < 3 * len(types):
        return None
    unflagged: dict[str, Role | None] = {"": None, "t": None, "time": None, "s": "label", "string": "label"}
    return [
        (_FLAGS[own[0]] if own else unflagged.get(kind, "label" if kind == "text" else "feature")) if known else None
        for kind, own, known in zip(types, words, is_declared, strict=False)
    ]
