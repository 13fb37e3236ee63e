import json
from pathlib import Path

import pytest

import negprobe


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    files = {
        "in.txt": "I like tea.\n\nHe isn't answering the phone.\n",
        "ja.txt": "行かない。\n\n高くない\u2028です\n",
        "plain.txt": "I like tea.\n",
        "empty.txt": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_run_prints_a_summary_and_makes_a_folder_under_runs(cli):
    outcome = cli("run --perturb shuffle --pair EN_JP --model builtin --input in.txt")
    (folder,) = Path("runs").iterdir()
    assert outcome.status == 0
    assert "3 read, 1 probed; skipped: 1 no_cue, 1 blank" in outcome.out
    assert negprobe.load(folder).signature in outcome.out
    assert str(folder) in outcome.out
    assert "Translating: 100%" in outcome.err


def test_run_without_input_uses_the_sample(cli):
    assert cli("run --perturb npi --pair en-zh --model builtin --limit 5 --out r").status == 0
    run = negprobe.load("r")
    assert (run.counts["read"], run.counts["probed"]) == (541, 5)


def test_a_taken_folder_is_refused_before_the_model_is_loaded(cli, real_run):
    real_run.save("r")
    assert "--overwrite" in cli("run --perturb remove --pair en-ja --model ./none --out r").err
    again = "run --perturb remove --pair en-zh --model builtin --input in.txt --out r --overwrite"
    assert cli(again).status == 0
    assert negprobe.load("r").settings["pair"] == "en-zh"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--input missing.txt", "missing.txt: No such file"),
        ("--input empty.txt", "empty.txt is empty"),
        ("--input .", "can't read"),
        ("--input plain.txt", "no negated sentence"),
        ("--input ja.txt", "should be in 'en'"),
        ("--pair en-xx", "unknown pair 'en-xx'"),
        ("--pair japanese", "unknown pair 'japanese'"),
        ("--pair en-de", "no built-in model for en-de"),
        ("--pair ja-en --perturb shuffle", "can't probe 'ja'"),
        ("--model no/such-model", "'no/such-model' is not a folder and could not be downloaded"),
        ("--model bultin", "did you mean 'builtin'"),
        ("--model opus-mt-en-zh", "did you mean 'Helsinki-NLP/opus-mt-en-zh'"),
        ("--pair en-jq", "did you mean 'en-ja'"),
        ("--model .", "no readable config.json"),
        ("--model in.txt", "not a folder"),
        ("--perturb shufle", "did you mean 'shuffle'"),
        ("--detector nope", "unknown ja detector"),
        ("--backend nope", "unknown back end"),
        ("--cues some", "unknown set of cues"),
        ("--device tpu", "unknown device"),
        ("--beam 0", "--beam is 0"),
        ("--beam x", "--beam"),
        ("--limit 0", "--limit is 0"),
        ("--out in.txt/r", "can't write to"),
        ("--colour", "--colour"),
    ],
)
def test_a_mistake_exits_2_with_one_line_and_leaves_nothing(cli, flags, cause):
    before = set(Path().iterdir())
    outcome = cli(f"run --perturb remove --pair en-ja --model builtin --input in.txt {flags}")
    assert (outcome.status, outcome.out) == (2, "")
    (line,) = outcome.err.splitlines()
    assert cause in line
    assert set(Path().iterdir()) == before


def test_perturb_prints_json_lines(cli):
    assert records(cli("perturb --perturb remove --input in.txt")) == [
        {
            "sentence_id": 3,
            "cue_index": 0,
            "perturbation": "remove",
            "distance": None,
            "npi": None,
            "other_cues": 0,
            "original": "He is not answering the phone.",
            "source": "He is answering the phone.",
        }
    ]


def test_translate_prints_one_line_for_each_line(cli):
    outcome = cli("translate --pair en-zh --model builtin --input in.txt --no-cache")
    expected = negprobe.translate(Path("in.txt"), pair="en-zh", model="builtin")
    assert outcome.out.split("\n") == [expected[0].text, "", expected[2].text, ""]


def test_detect_prints_one_record_for_each_line(cli):
    found = records(cli("detect --lang ja --input ja.txt"))
    assert [record["negated"] for record in found] == [True, False, True]
    assert found[0]["cues"] == [{"text": "ない", "start": 2, "end": 4, "kind": "clausal"}]
    by_trinh = records(cli("detect --lang ja --input ja.txt --detector trinh2021"))
    assert [record["negated"] for record in by_trinh] == [True, False, False]


def test_plot_redraws_from_the_rows(cli, real_run):
    figure = real_run.save("r") / "affected.png"
    drawn = figure.read_bytes()
    figure.unlink()
    assert cli("plot r").status == 0
    assert cli("plot r --perturbation remove").out.startswith("figures")
    assert figure.read_bytes() == drawn
    assert cli("plot r r --metric no_cue --out both.pdf").out == "both.pdf\n"
    assert Path("both.pdf").read_bytes().startswith(b"%PDF")
    assert [cli("plot .").status, cli("plot r --metric nope").status] == [2, 2]


def test_list_shows_the_choices(cli):
    listed = cli("list").out
    for name in ["shuffle", "trinh2021", "staka/fugumt-en-ja, builtin", "opus-mt-en-jap", "no_cue"]:
        assert name in listed
