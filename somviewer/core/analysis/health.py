"""Whether a map can be trusted, in plain sentences that each come with a next step."""

from collections.abc import Callable
from functools import partial

from somviewer.core.analysis.checks import column_checks, map_checks, row_checks
from somviewer.core.analysis.checks.finding import Case
from somviewer.core.analysis.checks.finding import Finding as Finding
from somviewer.core.analysis.checks.map_checks import flatters as flatters
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.progress import stage


def health_check(ev: Evaluation, holdout: bool = False) -> list[Finding]:
    """What is right and wrong with a map on the evaluated rows, with causes before their effects.

    A map that was trained on some of the rows is judged on those. If the data does not fit an imported map at all, the
    map is not judged. `holdout` trains the map once more, to measure it on rows that it has not seen.
    """
    case, middle = Case(ev), 0.8 if holdout else 0.05
    with stage(0, 0.05):
        misfit = row_checks.misfit(case) if ev.mapped_rows else None
    if misfit:
        return [misfit]
    with stage(0.05, middle):
        held_out = map_checks.held_out_rows(case) if holdout else None
    checks: list[Callable[[Case], Finding | None]] = [row_checks.other_rows, row_checks.unseen_rows]
    checks += [map_checks.training, column_checks.missing_values]
    if case.ev.mapped_rows:
        checks += [column_checks.skew, column_checks.wild_values, column_checks.balance, column_checks.constant_columns]
        checks += [partial(map_checks.overfitting, held_out=held_out), map_checks.empty_units, map_checks.neighbours]
        checks += [map_checks.twists, map_checks.against_kmeans]
    findings = []
    with stage(middle, 1):
        for done, check in enumerate(checks):
            with stage(done / len(checks), (done + 1) / len(checks)):
                findings.append(check(case))
    return [finding for finding in (*findings, held_out) if finding]


def needs_saying(finding: Finding) -> bool:
    """Whether the measures would mislead without it: a warning, or a note that qualifies them."""
    qualifies = finding.title in (column_checks.MISSING_VALUES, map_checks.NEIGHBOURS)
    return finding.level == "warning" or (finding.level == "note" and qualifies)
