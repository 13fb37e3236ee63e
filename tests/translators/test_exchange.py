"""What `--export` writes comes back through `--sources` and `--translations`."""

import csv
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.languages import Pair
from negprobe.translators.external import FileTranslator, export_sources

GERMAN = {
    "No, I do not like the café.": "Nein, ich mag das Café nicht.",
    "Well, he is not here.": "Nun, er ist nicht hier.",
    '"Not now," she said; then she left.': '"Nicht jetzt", sagte sie; dann ging sie.',
    '"It is not true."': '"Es ist nicht wahr."',
    "=1+1 is not three.": "=1+1 ist nicht drei.",
    "- Not me; @Tom did.": "- Ich nicht; @Tom war es.",
    "text": "Text",
}
EN_DE = Pair("en", "de")


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [cell for (cell,) in csv.reader(file, delimiter="\t")]


def answers(sent, back, encoding=None, sentences=GERMAN):
    translator = FileTranslator(sent, back, EN_DE, None, encoding)
    return [one.text for one in translator.translate(list(sentences))]


@pytest.mark.filterwarnings("ignore:.*script")
@pytest.mark.parametrize("name", ["q.txt", "q", "q.en", "q.csv", "Q.CSV", "q.tsv"])
def test_an_export_is_read_back_as_its_sentences(tmp_path, name):
    assert export_sources(GERMAN, tmp_path / name, overwrite=False).startswith("7 sentences")
    assert answers(tmp_path / name, tmp_path / name) == list(GERMAN)


@pytest.mark.parametrize(
    ("name", "separator", "quoted"),
    [("q.csv", ",", ',"'), ("q.csv", ";", ';"'), ("q.tsv", "\t", '"'), ("q.tsv", "\t", ',"')],
)
@pytest.mark.parametrize("layout", ["in place", "beside"])
def test_a_table_holds_no_formula_and_survives_a_spreadsheet(
    tmp_path, name, separator, quoted, layout
):
    export_sources(GERMAN, sent := tmp_path / name, overwrite=False)
    header, *sources = cells(sent)
    assert not any(cell.startswith(tuple("=+-@")) or "; @" in cell for cell in sources)
    rows = [[header, "de"], *([cell, GERMAN[cell.replace("'", "")]] for cell in sources)]

    def save(path, rows):
        def spelt(cell):
            return '"' + cell.replace('"', '""') + '"' if set(quoted) & set(cell) else cell

        text = "".join(separator.join(map(spelt, row)) + "\r\n" for row in rows)
        path.write_bytes(text.encode("cp1252"))
        return path

    back = save(tmp_path / f"back-{name}", rows if layout == "beside" else [r[1:] for r in rows])
    assert answers(sent, back, "cp1252") == list(GERMAN.values())
    assert answers(save(sent, [row[:1] for row in rows]), back, "cp1252") == list(GERMAN.values())


@pytest.mark.parametrize("name", ["q.jsonl", "q.txt.gz", "q.csv.xz", "q.XLSX", "q.parquet", "-"])
def test_a_name_of_another_format_is_refused_before_anything_is_written(cli, tmp_path, name):
    outcome = cli(f"run --pair en-ja --perturb remove --limit 2 --export {name}")
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert "ends in .txt, .csv or .tsv" in outcome.err


@pytest.mark.parametrize("given", ["", "--input input.txt"])
def test_the_encoding_reaches_the_translations_and_spares_the_utf8_files(cli, given):
    Path("input.txt").write_text("I do not like the café.\n", "utf-8")
    run = f"run --pair en-ja --perturb remove --limit 1 {given}"
    cli(f"{run} --export sent.txt")
    sources = Path("sent.txt").read_text("utf-8").splitlines()
    Path("back.txt").write_text("行かない。\n" * len(sources), "euc-jp")
    cli(f"{run} --sources sent.txt --translations back.txt --encoding euc-jp --out run")
    rows = negprobe.load("run").rows
    assert set(rows.translation) == {"行かない。"}
    assert {*rows.original, *rows.source} == set(sources)


def test_empty_answers_count_at_the_end_but_a_stray_blank_line_does_not():
    sources = list(GERMAN)
    for blank in [{0, 6}, {3, 4, 5, 6}, set(range(7))]:
        given = ["" if i in blank else text for i, text in enumerate(GERMAN.values())]
        assert answers(sources, given) == given
    with pytest.raises(NegprobeError, match="has 6 lines but"):
        answers(sources, [*list(GERMAN.values())[1:], ""])
