"""The command: the same campaign from a terminal, with advice that can be pasted."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import joblib
import pytest
from campaign.office import bytes_in, campaign_on, customers, edit, fill, labels, other, truth

import labeling_campaign
from labeling_campaign import Campaign, read_table, write_table
from labeling_campaign._arguments import parser
from labeling_campaign.cli import main

FILE = "Bob's $list.csv"
START = "--target y --classes no yes --budget 60 --batch-size 30 --audit 20"
PYTHON = re.compile(r"Traceback|\w=(?!\d)|[Cc]ampaign\.[a-z_]+\b(?<!csv)|Campaign\(|\.py:")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """``run("send")`` returns what was printed, and `fails=True` what went to standard error."""
    monkeypatch.chdir(tmp_path)
    write_table(customers(), FILE)

    def run(words, *, fails=False, file=FILE):
        verb, *rest = shlex.split(words)
        try:
            code = main([verb, *filter(None, [file]), *rest])
        except SystemExit as end:
            code = end.code
        out, err = capsys.readouterr()
        assert bool(code) == fails and not PYTHON.search(out + err), out + err
        assert ("Error: " in err) if fails else ("\nNext: " in out or "--json" in words)
        return err if fails else out + err

    return run


def paste(run, printed):
    """Run the command that a message suggests."""
    (command,) = re.findall(r"[` ]labeling-campaign ([^`\n]*)", printed)
    return run(command, file=None)


def status(run):
    return json.loads(run("status --json"))


def test_following_the_next_step_leads_from_the_start_to_the_report(run):
    printed, verbs = run(f"start {START} --labelers east west --overlap 0.2"), []
    while "Wrote Bob's $list-report.html" not in printed:
        now = status(run)
        for out in now["out"] + now["ties"]:
            ids = fill(Path(out["file"]))
            for row_id in ids if out["labeler"] == "west" else []:
                edit(out["file"], row_id, other(truth(customers([int(row_id)]))[0]))
        verbs.append(now["next"]["verb"])
        printed = paste(run, printed)
        assert len(verbs) < 10
    assert verbs == ["send", "collect", "send", "collect", "collect", "report"]
    assert "finished, because the budget is spent" in run("send")
    assert Campaign.open(FILE).spent == status(run)["spent"] == 60


def test_the_status_has_the_money_the_labels_and_who_has_what(run):
    run(f"start {START} --labelers east west --cost 0.5")
    assert "Wrote Bob's $list-batch-01-west.xlsx, with 15 rows" in run("send")
    assert "Still out: Bob's $list-batch-01-west.xlsx" in run("send")
    fill(Path("Bob's $list-batch-01-east.xlsx"), rows=slice(5), answers="yes")
    run("collect")
    before, now = bytes_in(Path()), status(run)
    assert [now[name] for name in ("spent", "reserved", "left", "budget")] == [2.5, 12.5, 45, 60]
    assert (now["labels"], now["finished"]) == ({"no": 0, "yes": 5}, None)
    assert [(out["labeler"], out["rows"]) for out in now["out"]] == [("east", 10), ("west", 15)]
    assert "15 rows with west" in run("status") and bytes_in(Path()) == before
    assert Campaign.open(FILE).status()["out"] == now["out"]


@pytest.mark.parametrize("words", ["--help", "start --help", "status a.csv", "status b.csv"])
def test_the_help_and_the_status_load_no_model(tmp_path, words):
    for name, settings in {"a": {}, "b": {"find": "yes", "audit": 0}}.items():
        write_table(customers(range(ord(name))), tmp_path / f"{name}.csv")
        campaign_on(tmp_path / f"{name}.csv", **settings).send()
    arguments = [str(tmp_path / word) if ".csv" in word else word for word in words.split()]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "labeling_campaign", *arguments],
        cwd=Path(labeling_campaign.__file__).parents[1],
        capture_output=True,
        text=True,
    )
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert done.returncode == 0 and "python -m labeling_campaign" in done.stdout
    assert "labeling_campaign" in loaded and not loaded & {"sklearn", "scipy", "matplotlib"}


@pytest.mark.skipif("LABELING_BUDGET_SOURCE" not in os.environ, reason="needs the installed wheel")
def test_the_wheel_installs_the_command(path):
    command = [Path(sys.executable).with_name("labeling-campaign"), "start", path, *START.split()]
    assert "labeling-campaign send" in subprocess.check_output(command, cwd=path.parent, text=True)


def test_every_verb_and_every_setting_that_is_no_code_is_in_the_command():
    methods = {name for name, value in vars(Campaign).items() if callable(value) and name[0] != "_"}
    assert methods <= set(re.findall(r"\w+", parser("a").format_help().replace("-", "_")))
    taken = set(parser("a").parse_args(["start", "a.csv"]).takes)
    left_out = Campaign.__init__.__kwdefaults__.keys() - taken
    assert left_out == {"model", "strategy", "accept_corrections", "verbose"}


def test_the_other_verbs_do_what_their_methods_do(run):
    run(f"start {START} --labelers east")
    run("send")
    ids = fill(Path("Bob's $list-batch-01-east.xlsx"))
    run("collect")
    run(f"correct {ids[0]} YES")
    run(f"remove {ids[1]} {ids[2]}")
    run("set --labelers east west --budget 90 --describe yes 'Said so' --drop town")
    run(f"ask-again {ids[3]}")
    run("second-opinions 2")
    assert "now declined, yes" in run("rename no declined")
    write_table(customers(range(120, 125)), "more.csv")
    assert "new row: 5" in run("update more.csv")
    campaign = Campaign.open(FILE)
    assert labels(campaign)[ids[0]] == "yes" and len(campaign.table) == 123
    assert campaign.status()["reserved"] == 3

    run("set --describe declined Refused --clear drop")
    assert "drop: \n" in run("set") and "already" in run("set --budget 90")
    assert status(run)["settings"]["descriptions"] == ["Refused", "Said so"]
    assert "accuracy" in run("score") and "-ranked.csv" in run("ranking")
    assert "'yes' from a probability of 0.2" in run("export --threshold 0.2")
    assert "'declined' from a probability of 0.1" in run("export --threshold declined=0.1")
    run("model")
    assert joblib.load("Bob's $list-model.joblib").classes_.tolist() == ["declined", "yes"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("send", "start a campaign with `labeling-campaign start"),
        ("start", "needs --target and --budget"),
        (f"start {START} --budget 1,000", "'1,000' is no plain number"),
        (f"start {START} --batch-size 0", "--batch-size must be"),
        ("start --target y --budget 9 --classes no,yes", "by spaces"),
        ("start --target y --budget 9 --classes no, yes", "by spaces"),
        (f"start {START} --recall 0.9", "--recall needs --find"),
        (f"start {START} --embed a", "--embed needs --text"),
        (f"start {START} --positive maybe", "--positive maybe is not among"),
        (f"start {START} --id-column town", "pass --id-column"),
        (f"start {START} --describe maybe Unsure", "'maybe'"),
        (f"start {START} --audit 500", "--audit 500 is too many"),
        (f"start {START} --bugdet 5", "--bugdet"),
        (f"start {START} --labelers Ann,Bob", "by spaces"),
        ("correct 7 top up", "quotation marks"),
        ("begin", "invalid choice"),
    ],
)
def test_a_wrong_start_is_explained_and_leaves_nothing(run, words, said):
    assert said in run(words, fails=True) and list(bytes_in(Path())) == [FILE]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("collect nothing.xlsx", "There is no file nothing.xlsx"),
        ("correct 999 yes", "no id 999"),
        ("rename no", "'no' has none"),
        ("set --clear colour", "no setting 'colour'"),
        ("set --target z", "cannot become 'z'"),
        ("export", "needs labels of two classes"),
        ("export --threshold high", "--threshold takes"),
        ("predict nothing.csv", "nothing.csv"),
        ("report --precision 95", "between 0 and 1"),
        (f'report --out "{FILE}"', "End the name in .html"),
        (f'model --out "{FILE}" --overwrite', "End the name in .joblib"),
        (f'predict "{FILE}" --out "{FILE}"', "exists"),
        ("ask-again " + " ".join(customers()["id"]), "set 'Bob'\"'\"'s $list.csv' --budget ..."),
    ],
    ids=lambda words: words[:20],
)
def test_a_mistake_is_explained_and_changes_nothing(run, words, said):
    run(f"start {START}")
    run("send")
    before = bytes_in(Path())
    assert said in run(words, fails=True) and bytes_in(Path()) == before


def test_the_advice_in_errors_and_warnings_can_be_pasted(run):
    run(f"start {START}")
    run("send")
    first, second, *_ = fill(batch := Path("Bob's $list-batch-01.xlsx"), answers="no")
    edit(batch, first, "not sure")
    paste(run, run("collect", fails=True))  # which adds the class
    run("collect")
    edit(batch, second, "yes")
    paste(run, run("collect", fails=True))
    assert [labels(Campaign.open(FILE))[i] for i in (first, second)] == ["not sure", "yes"]

    write_table(customers(range(121)), FILE, overwrite=True)
    (warning,) = re.findall("Warning: .*", run("collect"))
    assert warning in run("status")
    assert "new row: 1" in (printed := paste(run, warning)) and "Warning" not in printed


def test_a_campaign_with_a_model_of_its_own_has_a_status_and_says_how_to_go_on(run):
    campaign_on(FILE, verbose=False)
    assert status(run)["rows"] == 120
    paste(run, run("send", fails=True))
    assert "Wrote" in run("send")


def test_a_cell_sends_no_code_to_the_terminal(run):
    write_table(customers().assign(y=["\x1b[2Jno", "yes"] * 5 + [None] * 110), FILE, overwrite=True)
    assert "?[2Jno (5)" in run("start --target y --budget 9")


def test_an_error_that_nobody_foresaw_is_one_sentence(run, monkeypatch):
    run(f"start {START}")
    monkeypatch.setattr(Campaign, "send", lambda campaign: {}["gone"])
    assert run("send", fails=True) == "Error: The command failed with KeyError: 'gone'\n"


def test_predictions_go_beside_the_new_file_and_replace_none_unasked(run):
    run(f"start {START} --batch-size 60")
    run("send")
    fill(Path("Bob's $list-batch-01.xlsx"))
    run("collect")
    Path("new.csv").write_text("X;Town\n-1,5;Ély\n1,5;Ély\n", "utf-8")
    assert "Wrote new-predicted.csv" in run("predict new.csv")
    assert read_table("new-predicted.csv")["predicted_label"].tolist() == ["no", "yes"]
    assert "--overwrite" in run("predict new.csv", fails=True)
    run("predict new.csv --overwrite")
