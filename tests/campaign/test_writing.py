"""A round trip changes no cell, text stays text, and an old file is safe."""

import csv
import os
import re
from datetime import date
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.xml.functions import fromstring

from labeling_campaign import next_batch, read_table, write_table
from labeling_campaign.files._tables import drafted
from labeling_campaign.files._xlsx import AS_TABLE

FORMULAS = ["=1+1", "+49 30 1234", "-2+3", "@SUM(A1)", "\t=1", "'=1", "''-x", "-"]
TABLE = pd.DataFrame(
    {
        "id": [f"{row:03}" for row in range(8)],
        "long": [str(123456789012345678 + row) for row in range(8)],
        "text": ["Zoë 東京", "NA", "null", "#N/A", ' a,"b";\r\nc ', "'q", "_x000D_\x07", None],
        "=formulas": FORMULAS,
        "amount": [-1.5, 0.1 + 0.2, 1e-20, 1e22, None, -3, 2 / 3, -1e-3],
        "count": pd.array([-5, None, 0, 1, 2, 3, 4, 999_999_999_999_999], dtype="Int64"),
        "flag": pd.array([True, False, None, True] * 2, dtype="boolean"),
        "day": pd.to_datetime(
            ["2024-02-29", None, "1999-12-31 23:59:58", None] * 2, format="mixed"
        ),
        "empty": None,
    }
)


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.fixture(params=["csv", "xlsx"])
def path(request, tmp_path):
    return tmp_path / f"table.{request.param}"


def test_a_round_trip_changes_no_cell(path):
    table = TABLE
    for _ in range(2):
        write_table(table, path, overwrite=True)
        table = read_table(path)
        assert cells(table) == cells(TABLE)


def test_long_integers_keep_every_digit(path):
    write_table(pd.DataFrame({"id": [123456789012345678], "a": [1]}), path)
    assert read_table(path)["id"].tolist() == ["123456789012345678"]


def test_no_formula_in_csv(tmp_path):
    write_table(TABLE.astype({"=formulas": "category"}), tmp_path / "a.csv")
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["'=formulas"] for row in rows] == [f"'{text}" for text in FORMULAS]
    assert (rows[0]["amount"], rows[0]["count"]) == ("-1.5", "-5")


def test_no_formula_in_xlsx(tmp_path):
    write_table(TABLE, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {(cell.data_type, cell.number_format) for cell in sheet["D"]} == {("s", "@")}
    assert sheet["E2"].value == -1.5


def test_a_batch_is_ready_to_work_in(tmp_path):
    table = pd.DataFrame({"id": range(4), "job": ["x" * 30] * 4, "y": ["=a", "b, c", None, None]})
    write_table(next_batch(table, target="y", classes=["later"]), tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    assert book.active.freeze_panes == "A2" and book.active.column_dimensions["B"].width > 30
    assert (str(rule.sqref), rule.formula1) == ("C2:C3", "labels!$A$1:$A$3")
    assert [(c.value, c.data_type) for c in book["labels"]["A"]] == [
        (label, "s") for label in ["=a", "b, c", "later"]
    ]


def test_a_file_is_replaced_only_on_request(path):
    path.write_text("old")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        write_table(TABLE, path)
    assert path.read_text() == "old"


def test_a_failed_write_leaves_the_old_file_whole(path, monkeypatch):
    def disk_full(_):
        raise OSError("No space left")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        write_table(TABLE, path, overwrite=True)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_text_is_never_cut_short(tmp_path):
    with pytest.raises(ValueError, match="too long for a cell"):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


PIECES = [
    *"ab é東😀,;|\t\"'\r\n=+-@\0\x07\x1f\x85\u2028\ufeff\uffff\ud83d_",
    "_x0041",
    "x" * 20_000,
]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_whatever_is_written_reads_back_or_is_refused_by_its_place(path):
    rng, n_refused = np.random.default_rng(0), 0

    def text():
        return "".join(PIECES[i] for i in rng.integers(len(PIECES), size=rng.integers(5)))

    for _ in range(150):
        names = [f"c{text()[:9]}{column}" for column in range(rng.integers(1, 4))]
        rows = [[f"{text()}t{text()}" for _ in names] for _ in range(rng.integers(1, 4))]
        table = pd.DataFrame(rows, columns=pd.Index(names, dtype=object), dtype=object)
        path.write_text("old")
        try:
            write_table(table, path, overwrite=True)
        except ValueError as error:
            assert re.search(r"(row \d+|name) of column|line \d+, column|whole", str(error))
            assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]
            n_refused += not re.search("NUL or half|name of .* half an emoji", str(error))
        else:
            assert cells(read_table(path)) == cells(table)
    assert n_refused < 15


def test_half_an_emoji(tmp_path):
    table = pd.DataFrame({"id": [1, 2], "note": pd.Series(["a", "cut \ud83d"], dtype=object)})
    write_table(table, tmp_path / "a.xlsx")
    assert cells(read_table(tmp_path / "a.xlsx")) == cells(table)
    with pytest.raises(ValueError, match="Data row 2 of column 'note'"):
        write_table(table, tmp_path / "a.csv")


def test_the_draft_is_a_sibling_and_an_open_file_gets_a_sentence(path, monkeypatch):
    def locked(draft, final):
        assert draft.parent == final.parent
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", locked)
    with pytest.raises(PermissionError, match=f"{path.name}. If it is open in Excel, close it"):
        write_table(TABLE, path)
    assert list(path.parent.iterdir()) == []


def test_answer_cells_have_the_text_format(tmp_path):
    table = pd.DataFrame({"x": range(3), "y": None})
    write_table(next_batch(table, target="y", classes=["1-2", "3-4"]), tmp_path / "a.xlsx")
    answers = openpyxl.load_workbook(tmp_path / "a.xlsx").active["C"][1:]
    assert [(cell.value, cell.number_format) for cell in answers] == [(None, "@")] * 3


def test_a_draft_is_finished_and_replaces_nothing_by_itself(path):
    path.write_text("old")
    with drafted(TABLE, path) as draft:
        assert cells(read_table(draft)) == cells(TABLE)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_date_before_1900_is_kept_as_text(tmp_path):
    write_table(pd.DataFrame({"id": [1], "born": [date(1850, 3, 1)]}), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["born"].tolist() == ["1850-03-01"]


def write_batch(path, names, n_rows):
    table = pd.DataFrame([["x"] * len(names)] * n_rows, columns=names)
    table.attrs[AS_TABLE] = True
    write_table(table, path)


def test_a_batch_is_an_excel_table_with_the_names_of_its_header(tmp_path):
    write_batch(tmp_path / "a.xlsx", ["id", 2024, "a\r\nb", '<"&>', "_x0041_"], 3)
    assert list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.tables) == ["batch"]
    with ZipFile(tmp_path / "a.xlsx") as book:
        table = fromstring(book.read("xl/tables/table1.xml"))
    assert table.get("ref") == table.find("{*}autoFilter").get("ref") == "A1:E4"
    names = [column.get("name") for column in table.find("{*}tableColumns")]
    assert names == ["id", "2024", "a_x000D__x000a_b", '<"&>', "_x005F_x0041_"]


@pytest.mark.parametrize(
    ("names", "n_rows"), [(["id", "ID"], 2), (["id", "y"], 0), (["id", "y" * 256], 2)]
)
def test_a_batch_that_cannot_be_an_excel_table_gets_a_filter(tmp_path, names, n_rows):
    write_batch(tmp_path / "a.xlsx", names, n_rows)
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert not sheet.tables
    assert sheet.auto_filter.ref == f"A1:B{n_rows + 1}"
