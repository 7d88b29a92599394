"""Rename and merge classes, and track the classes that were added after labeling began."""

from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from labeling_campaign.store._state import State
from labeling_campaign.table import _labels
from utils.common.cells import check_usable_as_index, key
from utils.common.errors import listed

_FROM_THE_START = [-1, -1]


def by_todays_names(settings: dict[str, Any], former: dict[str, Any]) -> dict[str, Any]:
    """Update the class names in the settings. A merged class gets its parts' descriptions."""
    merged: dict[str, tuple[Any, list[str]]] = {}
    for label, description in zip(settings["classes"], settings["descriptions"], strict=True):
        label = former.get(key(label), label)
        merged.setdefault(key(label), (label, []))[1].extend(filter(None, [description]))
    return {
        "classes": [label for label, _ in merged.values()],
        "descriptions": ["; ".join(dict.fromkeys(parts)) for _, parts in merged.values()],
        "positive": former.get(key(settings["positive"]), settings["positive"]),
    }


def rename(state: State, names: Mapping[Any, Any]) -> None:
    """Record that each former name now means the new one. No stored answer changes."""
    if not isinstance(names, Mapping):
        raise ValueError("rename takes a dict from each old name to its new one.")
    known, former, since = state.rows.known, state.former, _since(state)
    every_name = {name: name for name in (*known, *former)}
    pairs = dict(zip(_labels.meant(names, every_name), names.values(), strict=True))
    if None in pairs:
        unknown = (repr(name) for name in names if _labels.meant([name], every_name) == [None])
        raise ValueError(
            f"No class is called {listed(unknown)}. The classes are {[*known.values()]}."
        )

    def today(name: str) -> str:
        return key(former.get(name, name))

    for old, label in pairs.items():
        label = _checked_name(state, label)
        if (new := key(label)) != old and today(new) != new and today(old) == today(new) != old:
            continue  # a notebook that runs again repeats a rename that a later one has overtaken
        if today(new) not in (new, today(old)) or key(pairs.get(new, new)) != new:
            raise ValueError(
                f"{label!r} cannot become the name of another class, since batches and files that "
                "have it would be misread. Choose another name."
            )
        label = label if new == old else known.get(new, label)
        former = {name: label if today(name) == old else former[name] for name in former}
        former |= {old: label} | ({new: label} if new in former else {})
        moments = (since[name] for name in (old, new) if name in since)
        since[new] = min(moments, default=_FROM_THE_START)
    if len({*map(today, known), *map(key, pairs.values())}) < min(len(known), 2):
        raise ValueError("That would leave a single class, and a campaign needs at least two.")

    change = _settings_after(state, former, pairs)
    if former != state.former:
        state.facts |= {"former": [*former.items()], "since": [*since.items()]}
        state.facts["settings"] |= change
        state.facts["changes"].append(change)
        state.settings = SimpleNamespace(**vars(state.settings) | change)
        state.apply_answers()
    state.notes.append(f"The classes are now {listed(state.rows.known.values())}.")


def _settings_after(state: State, former: dict[str, Any], renamed: Iterable[str]) -> dict[str, Any]:
    """Return the changed settings. A class that leaves a merge gets its description back."""
    own, merged, described = state.settings, state.facts["merged"], state.descriptions
    listed_classes = dict(zip(described, own.classes, strict=True))
    for old in renamed:
        if old in state.rows.known:
            if (entry := [old, key(former[old]), described.get(old, "")]) not in merged:
                merged.append(entry)
        elif described and (home := key(state.former[old])) != key(former[old]):
            text = next((text for name, _, text in reversed(merged) if name == old), "")
            if home in described:
                described[home] = "; ".join(p for p in described[home].split("; ") if p not in text)
            described[old], listed_classes[old] = text, old
    settings = {"classes": [*listed_classes.values()], "descriptions": [*described.values()]}
    return by_todays_names(vars(own) | settings, former)


def once_merged_into(state: State, label_key: str) -> set[str]:
    """Return the keys of the classes that this one belonged to before a merge was undone."""
    homes = (home for name, home, _ in state.facts["merged"] if name == label_key)
    return {key(state.former.get(home, home)) for home in homes} - {label_key}


def _checked_name(state: State, label: Any) -> Any:
    if key(label) in ("", state.answers.skip) or isinstance(label, list | tuple | set | dict):
        raise ValueError(f"A class cannot be called {label!r}.")
    check_usable_as_index([label], "label")
    return _labels.spellings([label])[key(label)]


def _since(state: State) -> dict[str, list[int]]:
    """For each class's key, return the last round and the step before labelers could choose it."""
    since = dict(state.facts["since"])
    now = [state.last_round(), state.facts["step"]] if len(since) > 1 else _FROM_THE_START
    return since | {name: now for name in state.rows.known if name not in since}


def note_new_classes(state: State) -> None:
    state.facts["since"] = [*_since(state).items()]


def labels_before_new_classes(state: State) -> dict[tuple[Any, ...], list[str]]:
    """For each group of classes added together, return the ids that were answered before that."""
    rows, added, found = state.rows, dict[tuple[int, ...], list[str]](), {}
    for name, moment in _since(state).items():
        if moment != _FROM_THE_START and name in rows.known:
            added.setdefault(tuple(moment), []).append(name)
    for (last_round, step), names in sorted(added.items()):
        found[tuple(rows.known[name] for name in names)] = [
            row_id
            for row_id, label in zip(rows.ids[rows.labeled], rows.keys[rows.labeled], strict=True)
            if label not in names
            and all(0 < a.batch <= last_round or a.step < step for a in state.answers.by_id[row_id])
        ]
    return {names: ids for names, ids in found.items() if ids}
