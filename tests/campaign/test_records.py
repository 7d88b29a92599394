"""The exports of literature databases: RIS, and the tables of Scopus, PubMed and Web of Science."""

import csv

import numpy as np
import pandas as pd
import pytest

from labeling_campaign import Campaign, read_table, write_table

RIS = """\
TY  - JOUR
TI  - Sleep in cafés
AU  - Wang, Y.
AU  - Wang, Y.
AB  - Nobody slept well.
PY  - 2020
JF  - Naps
KW  - sleep
KW  - coffee
DO  - 10.1000/1
ER  -

TY  - JOUR
TI  - A reply
ER  -
"""
FIRST = {
    "title": "Sleep in cafés",
    "abstract": "Nobody slept well.",
    "authors": "Wang, Y.; Wang, Y.",
    "year": "2020",
    "doi": "10.1000/1",
    "type_of_reference": "JOUR",
    "journal": "Naps",
    "keywords": "sleep; coffee",
}
SECOND = {"title": "A reply", "type_of_reference": "JOUR"}
TAGS = ["PT", "AU", "TI", "SO", "ID", "AB", "UT", "PM"]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="a.ris"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name)

    return read


def fields(table):
    return [row.dropna().to_dict() for _, row in table.drop(columns="id").iterrows()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"\n": "\r\n"},
        {"\n": "\r"},
        {"TI  -": "T1  -", "AB  -": "N2  -", "AU  -": "A1  -", "PY  -": "Y1  -", "JF  -": "T2  -"},
        {"PY  -": "N2  - Nobody slept well.\nPY  -"},
        {"slept well": "slept \n      well", "in cafés": "in\n\ncafés"},
        {"KW  - coffee": "coffee"},
        {"TY  -": "TYPE of export: all\n1.\nTY  -", "ER  -\n": "ER  -\nLink to the full text\n"},
        {"ER  -\n\n": ""},
        {"ER  -\n\n": "ER  - \ufeff"},
        {"DO  - 10.1000/1\nER  -": "ER  -\nDO  - 10.1000/1"},
        {"TI  - ": "TI  -", "AB  - ": "AB\xa0 – ", "2020": "2020///"},
    ],
)
def test_every_way_to_write_the_records_gives_the_same_rows(read, changes):
    text = RIS
    for old, new in changes.items():
        text = text.replace(old, new)
    assert fields(read(text)) == [FIRST, SECOND]


def test_encodings(read):
    for encoding in ("utf-8-sig", "utf-16"):
        assert fields(read(RIS, encoding, "A.RIS")) == [FIRST, SECOND]
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert fields(read(RIS, "cp1252")) == [FIRST, SECOND]


def test_a_file_that_was_cut_off_keeps_its_last_record(read):
    with pytest.warns(UserWarning, match="cut off"):
        assert fields(read(RIS.removesuffix("\nER  -\n"))) == [FIRST, SECOND]


def test_repeated_and_unknown_tags_lose_nothing(read):
    more = "AB  - One.\nAB  - Two.\nZ9  - a\nZ9  - b\nc\nUR  - x;y\nLB  - mine\n"
    _, second = fields(read(RIS.replace("A reply\n", f"A reply\n{more}")))
    added = {"abstract": "One.; Two.", "Z9": "a; b c", "urls": "x;y", "reference_label": "mine"}
    assert second == SECOND | added


def test_an_id_follows_from_the_record_and_is_never_repeated(read):
    ids = read(RIS)["id"].tolist()
    twice = read((RIS * 2).replace("PY  -", "ID  - 7\nPY  -"))
    assert twice["id"].tolist() == [*ids, *(f"{row_id}-2" for row_id in ids)]
    assert twice["reference_id"].dropna().tolist() == ["7", "7"]
    # Campaigns store these, so another formula would turn known records into new ones.
    assert read(RIS.partition("\n\n")[2])["id"].tolist() == [ids[1]] == ["r6341fd6842"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ris", "", "No line starts a RIS record"),
        ("a.ris", "title,abstract\na,b\n", "No line starts a RIS record"),
        ("a.ris", RIS.removeprefix("TY  - JOUR\n"), "record in line 1 "),
        ("a.ris", RIS.replace("\nTY  - JOUR\n", "\n"), "record in line 13 "),
        ("a.ris", RIS + RIS.replace("  -", " -"), "record in line 16 "),
        ("a.txt", RIS, "end its name in .ris"),
        ("a.txt", "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nER\n", "tab-delimited"),
        ("a.txt", "PMID- 1\nTI  - A reply\n", "From PubMed"),
        ("a.ciw", "", "tab-delimited"),
        ("a.nbib", "", "From PubMed"),
    ],
)
def test_what_is_not_read_gets_its_cause(read, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read(text, name=name)


def test_ris_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="End the name in .csv or .xlsx"):
        write_table(pd.DataFrame([FIRST]), tmp_path / "a.ris")


def tabbed(rows):
    """As Web of Science writes it: no cell is quoted, and a tab ends each data row."""
    return "\t".join(TAGS) + "\r\n" + "".join("\t".join(row) + "\t\r\n" for row in rows)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts",
    [
        ['"Never closed', "b", "c", "d"],
        ['"Open', 'closed in its row"', "c", "d"],
        ['"Open', "b", 'closed in the next row"', "d"],
        ['"Nudges" work', 'a 5" disk', "c", "d"],
        ["a", 'Schr\\"odinger', "c", "d"],
    ],
)
def test_web_of_science_keeps_its_quotation_marks(read, texts):
    rows = [["J", "Li, A; Wu, B", texts[n], "NAPS", "", texts[n + 1], f"W{n}", ""] for n in (0, 2)]
    table = read(tabbed(rows), "utf-16", "savedrecs.txt")
    assert table[["TI", "AB"]].to_numpy().ravel().tolist() == texts
    saved_by_a_spreadsheet = table.to_csv(sep="\t", index=False)
    assert read(saved_by_a_spreadsheet, name="again.txt").equals(table)


def papers(numbers):
    return [(n, f"Study {n} of {['tax', 'sleep'][n % 2]}", f"We asked {n}.") for n in numbers]


def ris(numbers):
    record = "TY  - JOUR\nID  - 1\nT1  - {1}\nN2  - {2}\nVL  - {0}\nER  - \n"
    return "".join(record.format(*paper) for paper in papers(numbers))


def scopus(numbers):
    table = pd.DataFrame(papers(numbers), columns=["EID", "Title", "Abstract"])
    table.loc[table["EID"] % 3 == 0, "Abstract"] = "[No abstract available]"
    table = table.assign(EID=[f"2-s2.0-{n}" for n in numbers], Source="Scopus")
    return table.to_csv(index=False, quoting=csv.QUOTE_ALL)


def pubmed(numbers):
    rows = (f'"{n}","{title}","Li A, Wu B.","2021/01/03"\n' for n, title, _ in papers(numbers))
    return "PMID,Title,Authors,Create Date\n" + "".join(rows)


def web_of_science(numbers):
    return tabbed(
        ["J", "Li, A", ti, "NAPS", "", ab, f"WOS:{n}", ""] for n, ti, ab in papers(numbers)
    )


def start(path, export, **settings):
    path.write_bytes(export(range(60)).encode("utf-8-sig"))
    return Campaign(path, target="include", classes=["no", "yes"], budget=20, **settings)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "export", "text", "id_column"),
    [
        ("records.ris", ris, ["title", "abstract"], "id"),
        ("records.csv", scopus, ["Title", "Abstract"], "EID"),
        ("records.csv", pubmed, ["Title"], "PMID"),
        ("records.txt", web_of_science, ["TI", "AB"], "UT"),
    ],
)
def test_a_whole_campaign(tmp_path, name, export, text, id_column):
    def truth(table):
        return np.where(table[text[0]].str.contains("sleep"), "yes", "no")

    campaign = start(tmp_path / name, export, text=text, id_column=id_column, pages=True)
    (batch,) = campaign.send()
    sent = read_table(batch)
    write_table(sent.assign(include=truth(sent)), batch, overwrite=True)
    assert sent[text[0]][0] in batch.with_suffix(".html").read_text("utf-8")
    more = (tmp_path / name).with_stem("more")
    more.write_bytes(export(range(50, 70)).encode("utf-16"))
    Campaign(tmp_path / name).collect()

    campaign = Campaign.open(tmp_path / "records-store.sqlite")
    assert campaign.spent == 20
    assert campaign.update(more)["change"].tolist() == ["new row"] * 10
    assert campaign.update(tmp_path / "records-campaign.csv").empty
    campaign.export()
    labeled = read_table(tmp_path / "records-labeled.csv")
    assert len(labeled) == 70 and (labeled["include"] == truth(labeled)).all()


def test_a_start_with_the_wrong_columns_names_the_way_out(tmp_path):
    with pytest.raises(ValueError, match="Column 'ID' has no id.*pass id_column="):
        start(tmp_path / "savedrecs.txt", web_of_science, text=["TI", "AB"])
    with pytest.raises(ValueError, match="no column 'abstract'. It has .'PMID', 'Title'"):
        start(tmp_path / "pubmed.csv", pubmed, text=["title", "abstract"])
