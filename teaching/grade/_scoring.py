"""The results of a baseline or a submission, seed by seed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from teaching.grade._submissions import code_of, defines, name_of
from utils.checks._grading import Assignment, Ungradable, beat_random, count_complaints

ASSIGNMENTS = {1: beat_random, 2: count_complaints}


@dataclass
class Entry:
    """A row of results for each seed, or the reason why there are none."""

    name: str
    kind: str
    results: pd.DataFrame = field(default_factory=pd.DataFrame)
    reason: str = ""


def score_baseline(assignment: Assignment, name: str, problems: dict[int, Any]) -> Entry:
    results = assignment.run_function(assignment.baselines[name], problems, name=name)
    return Entry(name, "baseline", results)


def score_submission(
    assignment: Assignment, path: Path, problems: dict[int, Any], time_limit: float
) -> Entry:
    try:
        code = code_of(path, assignment.function)
        results = assignment.run_file(code, problems, time_limit=time_limit, name=name_of(path))
    except Ungradable as error:
        reason = "".join(c if c.isprintable() else " " for c in str(error)[:1000])
        hint = wrong_assignment_hint(assignment, [path])
        return Entry(name_of(path), "student", reason=f"{reason} {hint}".strip())
    return Entry(name_of(path), "student", results)


def wrong_assignment_hint(assignment: Assignment, paths: list[Path]) -> str:
    """Advice if no submission is for this assignment and some are for another, or else nothing."""
    if not any(defines(path, assignment.function) for path in paths):
        for number, other in ASSIGNMENTS.items():
            if any(defines(path, other.function) for path in paths):
                return (
                    f"A function named {other.function} belongs to assignment {number}. To grade "
                    f"it, use ASSIGNMENT={number} with make, or --assignment {number} without."
                )
    return ""
