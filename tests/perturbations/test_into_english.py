"""Whole runs from Chinese and Japanese."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe.errors import NegprobeError

JAPANESE = {
    "駅へ行かなかった。": "I did not go to the station.",
    "駅へ行った。": "I went to the station.",
    "時間がない。": "I have no time.",
    "時間がある。": "I have no time.",
}


def test_a_japanese_run_gives_the_rate_worked_out_on_paper(table_translator):
    sentences = ["駅へ行かなかった。", "時間がない。", "誰も来ない。"]
    run = negprobe.run(sentences, perturb="remove", pair="ja-en", model=table_translator(JAPANESE))
    assert list(run.rows.polarity_changed) == [True, False]
    assert run.counts["skipped"] == {"concord_item": 1}


def test_a_chinese_run_from_the_command_line(cli, monkeypatch):
    Path("in.txt").write_text("他今天不买咖啡。\n", "utf-8")
    Path("toy_zh_en.py").write_text(
        "def translate(texts):\n"
        "    return ['He does not buy it.' if '不买' in t else 'He buys it.' for t in texts]\n",
        "utf-8",
    )
    monkeypatch.syspath_prepend(Path.cwd())
    outcome = cli(
        "run --perturb shuffle --perturb remove --pair zh-en --input in.txt --out run",
        "--model",
        "toy_zh_en:translate",
    )
    assert outcome.status == 0, outcome.err
    rows = pd.read_parquet("run/rows.parquet")
    assert sorted(rows.distance.dropna()) == [-2, -1, 1, 2]
    assert len(rows) == 5
    assert rows.polarity_changed.all()


def test_japanese_is_not_shuffled():
    with pytest.raises(NegprobeError, match="can't probe 'ja'"):
        negprobe.perturb(["時間がない。"], perturb="shuffle", lang="ja")


def test_english_loads_no_segmenter():
    code = (
        "import json, sys, negprobe;"
        "negprobe.perturb(['It is not here.'], perturb=['shuffle', 'remove']);"
        "print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {"fugashi", "rjieba", "opencc"}.isdisjoint(json.loads(done.stdout))
