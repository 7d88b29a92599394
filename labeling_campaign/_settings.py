"""A campaign's settings: which are valid, and how they are stored."""

import re
from typing import Any

from labeling_campaign.exchange._folder import folded
from labeling_campaign.store._json import dumps, loads
from labeling_campaign.table._labels import as_list
from utils._shared import OWNER, check_count, check_money

PASS_AGAIN = "(a function or a model)"


def checked(settings: dict[str, Any]) -> dict[str, Any]:
    check_money(settings["budget"], settings["cost"])
    check_count(settings["batch_size"], "batch_size")
    team = [str(name) for name in as_list(settings["labelers"])]
    names = {folded(name) for name in team if re.fullmatch(r"\w+([ .-]\w+)*", name)} - {OWNER}
    if len(names) < len(team):
        raise ValueError(
            f"Each labeler needs a name of their own that fits in a file's name, and is not "
            f"{OWNER!r}. Got {team}."
        )
    if not 0 <= settings["overlap"] <= 1 or (settings["overlap"] and len(team) < 2):
        raise ValueError("overlap is a share from 0 to 1, and needs at least two labelers.")
    lists = {name: as_list(settings[name]) for name in ("classes", "drop", "text")}
    return settings | lists | {"labelers": team, "id_column": settings["id_column"] or "id"}


def storable(settings: dict[str, Any]) -> dict[str, Any]:
    """Code is left out, and with it any key that it holds. An encoder's name stays."""
    code = [n for n in ("model", "strategy", "embed") if not isinstance(settings[n], str | None)]
    return loads(dumps(settings | dict.fromkeys(code, PASS_AGAIN)))
