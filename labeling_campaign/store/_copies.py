"""Choose among several copies of a store, which Colab makes when a file is uploaded again."""

from pathlib import Path

from labeling_campaign.store._database import Store
from labeling_campaign.store._state import State
from utils.common.errors import listed


def fullest(paths: list[Path]) -> tuple[Path, State] | None:
    """Return the copy that holds every order and answer of the others."""
    states = {path: state for path in paths if (state := Store(path).read(with_rows=False))}
    held = {path: _held(state) for path, state in states.items()}
    best = max(states, key=lambda p: (len(held[p]), states[p].facts["step"]), default=None)
    names = listed(path.name for path in states)
    # A store that was made from spreadsheets has no id, and one without orders does no harm.
    if len({state.facts["id"] for state in states.values() if state.orders} - {None}) > 1:
        raise ValueError(f"{names} belong to different campaigns. Keep only one in this folder.")
    if best and not all(entries <= held[best] for entries in held.values()):
        raise ValueError(
            f"{names} have diverged: each has orders or answers that another lacks. Keep only one "
            "in this folder. To bring in the labels of another, put its campaign file in this "
            "folder too."
        )
    return (best, states[best]) if best else None


def _held(state: State) -> set[tuple]:
    answers = {(*a[:4], n) for row in state.answers.by_id.values() for n, a in enumerate(row)}
    return {order[:3] for order in state.orders} | answers | {*map(tuple, state.facts["comments"])}
