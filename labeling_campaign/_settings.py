"""Check a campaign's settings, and convert them for the store."""

import re
from collections.abc import Mapping
from typing import Any

from labeling_campaign.exchange._folder import folded
from labeling_campaign.store._json import dumps, loads
from labeling_campaign.table._labels import as_list
from utils.common.cells import as_text, key
from utils.common.errors import check_count, listed
from utils.common.money import check_money
from utils.common.votes import OWNER

PASS_AGAIN = "(a function or a model)"


def checked(settings: dict[str, Any]) -> dict[str, Any]:
    check_money(settings["budget"], settings["cost"])
    check_count(settings["batch_size"], "batch_size")
    team = [str(name) for name in as_list(settings["labelers"])]
    names = {folded(name) for name in team if re.fullmatch(r"\w+([ .-]\w+)*", name)} - {OWNER}
    if len(names) < len(team):
        raise ValueError(
            "Each labeler needs a different name that can be part of a file name, and is not "
            f"{OWNER!r}. Got {team}."
        )
    if not 0 <= settings["overlap"] <= 1 or (settings["overlap"] and len(team) < 2):
        raise ValueError("overlap must be a share from 0 to 1, and needs at least two labelers.")
    if not isinstance(settings["instructions"], str | None):
        raise ValueError(
            "instructions must be one text. If they are in a file, pass the file's contents."
        )
    lists = {name: as_list(settings[name]) for name in ("classes", "drop", "text")}
    described = settings["classes"] if isinstance(settings["classes"], Mapping) else {}
    lists["descriptions"] = [as_text(described.get(label)) for label in lists["classes"]]
    return settings | lists | {"labelers": team, "id_column": settings["id_column"] or "id"}


def storable(settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out functions and models, which may hold API keys. An encoder's name is kept."""
    code = [n for n in ("model", "strategy", "embed") if not isinstance(settings[n], str | None)]
    return loads(dumps(settings | dict.fromkeys(code, PASS_AGAIN)))


def reopened(stored: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments for `Campaign`. A class given by name keeps its stored description."""
    if code := [n for n in stored if stored[n] == PASS_AGAIN and n not in changes]:
        raise ValueError(
            f"Pass {'= and '.join(code)}= again, or None for the default. A function or a model "
            "cannot be stored."
        )
    given = stored | changes
    described = dict(zip(map(key, stored["classes"]), given.pop("descriptions", ()), strict=False))
    if not isinstance(given["classes"], Mapping):
        given["classes"] = {c: described.get(key(c)) for c in as_list(given["classes"])}
    return given


def differences(now: dict[str, Any], stored: dict[str, Any]) -> list[str]:
    said = {n: f"{n}={now[n]!r} (was {stored[n]!r})" for n in stored if now[n] != stored[n]}
    if "classes" in said:
        said.pop("descriptions", None)
        added = [label for label in now["classes"] if label not in stored["classes"]]
        if added and len(now["classes"]) == len(stored["classes"]) + len(added):
            said["classes"] = f"classes (added {listed(map(repr, added))})"
    return [name if name in ("instructions", "descriptions") else said[name] for name in said]
