"""The how-to's code runs as it stands."""

import re

import joblib
import matplotlib.pyplot as plt
from campaign.office import customers, truth

from labeling_campaign import read_table, write_table
from tools.notebooks import ROOT


def test_the_how_to_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(customers(range(600)).assign(id=range(600), duration=1), "customers.xlsx")
    write_table(customers().rename(columns={"town": "message"}), "messages.xlsx")
    write_table(customers().rename(columns={"town": "title"}).assign(abstract="a"), "records.csv")
    page, variables = (ROOT / "docs/own-data.md").read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, variables)
        for batch in variables.pop("batches", []):
            write_table(read_table(batch).assign(subscribed=truth), batch, overwrite=True)
    plt.close("all")
    assert joblib.load("model.joblib").score(customers(), truth(customers())) > 0.8
    assert variables["report"].recall.to_dict() == {"found": 0, "low": 0, "proved": False}
    assert variables["west"].name == "customers-batch-02-west.xlsx"
    assert variables["campaign"].send() == [variables["east"], variables["west"]]
    assert "undecided" in variables["west"].with_suffix(".html").read_text("utf-8")
