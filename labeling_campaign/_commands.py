"""What each command does beyond its call of `Campaign`: name files, and say what comes next."""

import json
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import labeling_campaign
from labeling_campaign._arguments import SETTING_NAMES
from labeling_campaign._status import read_status
from labeling_campaign._terminal import line, option
from labeling_campaign.files._tables import check_destination, unless_utf8
from labeling_campaign.store._outlook import NextStep
from utils.common.cells import as_text
from utils.common.errors import TooFewLabels, listed

if TYPE_CHECKING:
    from labeling_campaign import Campaign

_USE_THE_MODEL = NextStep(
    "Label a new file with the model, if you have one.", "predict", ("NEW_FILE",)
)


def run(verb: str, file: str, options: dict[str, Any]) -> None:
    path = Path(file).expanduser()
    if verb == "status":
        status = read_status(path)
        if options.get("json"):
            return print(json.dumps(status, indent=2, default=str))
        _print_status(status)
        return _print_next(_routine(status))
    if verb in ("start", "set"):
        status = _start(path, options) if verb == "start" else _set(path, options)
        return _print_next(_routine(status))

    with warnings.catch_warnings():
        if verb == "update":  # opening would warn of the very file that is about to be taken
            warnings.filterwarnings("ignore", ".* has changed since")
        campaign, step = labeling_campaign.Campaign.open(path), None
    try:
        if verb in _WITH_MORE_TO_DO:
            step = _WITH_MORE_TO_DO[verb](campaign, **options)
        else:
            getattr(campaign, verb)(*options.pop("files", ()), **options)
    except TooFewLabels as reason:
        raise TooFewLabels(f"{reason} Collect more answers first.") from reason
    status = campaign.status()
    if verb == "collect":
        _print_if_finished(status)
    if verb in ("export", "ranking", "model") and status["finished"]:
        step = _USE_THE_MODEL
    _print_next(step or _routine(status))


def _routine(status: dict[str, Any]) -> NextStep:
    return NextStep(status["next"]["step"], status["next"]["verb"])


def _print_next(step: NextStep) -> None:
    print(f"\nNext: {step.sentence}")
    if step.verb:
        print(f"  {line(step.verb, *step.arguments, **step.options)}")


def _print_status(status: dict[str, Any]) -> None:
    money = "Money:  {spent:,} spent, {reserved:,} reserved for open rows"
    if status["budget"] is not None:
        money += ", {left:,} left of {budget:,}"
    print(money.format(**status))
    counts = [f"{label} ({n:,})" for label, n in Counter(status["labels"]).most_common() if n]
    labels = "Labels: {labeled:,} of {rows:,} rows".format(**status)
    print(f"{labels}: {listed(counts)}" if counts else labels)
    if recall := status["recall"]:
        goal, is_proved = 100 * status["settings"]["recall"], "is" if recall["proved"] else "is not"
        print(f"Search: {recall['found']:,} found, and a recall of {goal:g}% {is_proved} proved")
    else:
        print("Audit:  {labeled:,} of its {rows:,} rows have a label".format(**status["audit"]))
    for out in status["out"]:
        labeler = out["labeler"] or "the labeler"
        print(f"Out:    {out['rows']:,} rows with {labeler}, in {out['file']}")
    for ties in status["ties"]:
        print("Ties:   {rows:,} rows wait for you, in {file}".format(**ties))
    _print_if_finished(status)


def _print_if_finished(status: dict[str, Any]) -> None:
    if status["finished"]:
        print(f"The campaign is finished, because {status['finished']}.")


def _start(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    campaign = labeling_campaign.Campaign(path, **_settings(options, {}))
    print(f"The campaign is kept in {campaign.files[0].name}. Do not lose that file.")
    if classes := (status := campaign.status())["labels"]:
        print(f"Its {len(classes)} classes are {listed(map(repr, classes))}.")
    _print_status(status)
    return status


def _set(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    status = read_status(path)
    if not options:
        for name in SETTING_NAMES:
            value = status["settings"][name.replace("-", "_")]
            values = value if isinstance(value, list | tuple) else [value]
            print(f"{name}:", ", ".join(map(as_text, values)))
        return status
    after = labeling_campaign.Campaign.open(path, **_settings(options, status["settings"])).status()
    if after["settings"] == status["settings"]:
        print("The settings were like that already.")
    return after


def _settings(options: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """Turn the options into arguments. Only `clear` and `describe` are no arguments themselves."""
    for name in options.pop("clear", ()):
        if name not in (*SETTING_NAMES, "model", "strategy"):
            raise ValueError(f"There is no setting {name!r}. They are {', '.join(SETTING_NAMES)}.")
        if options.setdefault(name.replace("-", "_"), None) is not None:
            raise ValueError(f"{name} cannot be both set and cleared.")
    for kind in ("classes", "labelers"):
        names = options.get(kind) or []
        if any(name.endswith((",", ";")) or (len(names) == 1 and "," in name) for name in names):
            raise ValueError(f"Separate the {kind} by spaces alone, as in --{kind} one two.")
    if described := dict(options.pop("describe", ())):
        pairs = zip(stored.get("classes", ()), stored.get("descriptions", ()), strict=True)
        before = {as_text(label): text for label, text in pairs}
        names = options.get("classes") or list(before)
        if unknown := [name for name in described if name not in names]:
            raise ValueError(f"--describe names {unknown[0]!r}, but the classes are {names}.")
        options["classes"] = {name: described.get(name, before.get(name, "")) for name in names}
    return options


def _correct(campaign: "Campaign", row_id: str, label: str) -> None:
    campaign.correct(row_id, label)
    print(f"The row with the id {row_id} has the label {label!r} now.")


def _rename(campaign: "Campaign", names: list[str]) -> None:
    if len(names) % 2:
        raise ValueError(f"Give a new name after each old one. {names[-1]!r} has none.")
    campaign.rename(dict(zip(names[::2], names[1::2], strict=True)))


def _score(campaign: "Campaign") -> None:
    print("The audit's score, with its 95% interval:", campaign.score().round(2), sep="\n")


def _ranking(campaign: "Campaign") -> None:
    _say_written(campaign.ranking())


def _export(campaign: "Campaign", threshold: list[str] | None = None) -> None:
    _say_written(campaign.export(threshold=None if threshold is None else _threshold(threshold)))


def _threshold(words: list[str]) -> float | dict[str, float]:
    parts = [word.rpartition("=") for word in words]
    try:
        numbers = {label: float(value) for label, _, value in parts}
    except ValueError:
        raise ValueError(f"--threshold takes 0.3 or CLASS=0.3, not {' '.join(words)}.") from None
    return numbers[""] if len(words) == 1 and "" in numbers else numbers


def _say_written(table: pd.DataFrame) -> None:
    if table.attrs["file"] is None:
        raise OSError("The file was not written.")
    print(f"Wrote {len(table):,} rows to {Path(table.attrs['file']).name}.")


def _report(
    campaign: "Campaign", out: str = "", quote_rows: bool = False, **options: Any
) -> NextStep:
    report = campaign.report(show=False, **options)
    path = report.save(out or _beside(campaign, "report.html"), quote_rows=quote_rows)
    print(*report._findings(), sep="\n\n")
    print(f"\nWrote {out or path.name}.", end=" ")
    if quote_rows:
        print("It quotes rows and comments, so mind who gets it.")
    else:
        print(f"It quotes no row. To add suspect labels and comments, pass {option('quote_rows')}.")
    return report._next


def _model(campaign: "Campaign", out: str = "", overwrite: bool = False, **options: Any) -> None:
    import joblib

    path = Path(out).expanduser() if out else _beside(campaign, "model.joblib")
    _check_output(path, (".joblib", ".pkl"), overwrite)
    joblib.dump(campaign.model(**options), path)
    print(f"Wrote {out or path.name}. In Python, joblib.load opens it as a scikit-learn model.")


def _predict(
    campaign: "Campaign", table: str, out: str = "", overwrite: bool = False, **options: Any
) -> NextStep:
    source = Path(table).expanduser()
    suffix = ".xlsx" if source.suffix.lower() == ".xlsx" else ".csv"
    path = Path(out).expanduser() if out else source.with_name(f"{source.stem}-predicted{suffix}")
    _check_output(path, (".csv", ".xlsx"), overwrite)
    options.setdefault("encoding", unless_utf8(source, campaign.status()["settings"]["encoding"]))
    choices = {
        name: options.pop(name) for name in ("precision", "needs_guesses") if name in options
    }
    labeled = campaign.predict(labeling_campaign.read_table(source, **options), **choices)
    labeling_campaign.write_table(labeled, path, overwrite=overwrite)
    print(f"Wrote {path}.")
    if labeled.attrs["threshold"] is None:
        return NextStep("Have people check the labels before you rely on them.")
    return NextStep("Have people check the rows that are not marked automatic.")


def _check_output(path: Path, suffixes: tuple[str, ...], overwrite: bool) -> None:
    """Refuse a file before the long work."""
    check_destination(path, suffixes)
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Name another file in --out, or pass --overwrite.")


def _beside(campaign: "Campaign", kind: str) -> Path:
    store = campaign.files[0]
    return store.with_name(store.name.removesuffix("store.sqlite") + kind)


_WITH_MORE_TO_DO: dict[str, Any] = {
    "correct": _correct,
    "rename": _rename,
    "score": _score,
    "ranking": _ranking,
    "export": _export,
    "report": _report,
    "model": _model,
    "predict": _predict,
}
