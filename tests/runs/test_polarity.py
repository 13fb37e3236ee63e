"""Runs into Korean, which has no detector, by a word-for-word translator and a tiny judge."""

import itertools
import json
import random
import re
import tomllib
import zlib
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from huggingface_hub import constants

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.analysis.gates import Threshold
from negprobe.judging.inference import InferenceModel
from negprobe.judging.polarity import STRANDED_ITEMS, mended
from negprobe.reporting.run_examples import RunExamples
from negprobe.reporting.run_verdict import verdict_cards
from negprobe.runs import spool
from negprobe.runs.gating import comparison_breaches
from negprobe.translators.options import ModelOptions

NEGATED = [
    "Tom did not go home.",
    "Ann is not busy today.",
    "We have not paid the bill.",
    "They will not sell the car.",
]
AFFIRMATIVE = ["The door is open.", "She will call you."]
NOT, VAGUE = "안", "글쎄"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """Train a model to find a contradiction where just one side has its cue. VAGUE says nothing."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "not", NOT, VAGUE]
    tokenizer = BertTokenizer(vocab={word: n for n, word in enumerate(words)}, do_lower_case=False)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 4}
    network = BertForSequenceClassification(
        BertConfig(
            vocab_size=len(words),
            num_hidden_layers=1,
            max_position_embeddings=40,
            initializer_range=0.2,
            id2label=dict(enumerate(["entailment", "contradiction", "neutral"])),
            **sizes,
        )
    ).eval()
    embeddings = network.bert.embeddings
    for table in [embeddings.position_embeddings, embeddings.token_type_embeddings]:
        table.weight.requires_grad_(False).zero_()
    cases = list(itertools.product([0, 1], [0, 1], [0, 1], [3, 8, 14, 22]))
    texts = [
        ("not " * en + f"{VAGUE} " * vague, f"{NOT} " * ko + "x " * n) for en, ko, vague, n in cases
    ]
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    labels = torch.tensor([2 if vague else en ^ ko for en, ko, vague, _ in cases])
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(150):
        optimizer.zero_grad()
        network(**inputs, labels=labels).loss.backward()
        optimizer.step()
    folder = tmp_path_factory.mktemp("judge")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


def hangul(word):
    code = zlib.crc32(word.encode())
    return NOT if word == "not" else chr(0xAC00 + code % 5000) + chr(0xAC00 + code % 4999)


def faithful(sentences):
    return [" ".join(map(hangul, re.findall(r"\w+", text))) + "." for text in sentences]


def faulty(sentences):
    """It drops Tom's negation, and is vague about the bill when that is paid."""
    answers = faithful(text.replace("Tom did not", "Tom did") for text in sentences)
    return [
        f"{VAGUE} {answer}" if "have paid" in text else answer
        for text, answer in zip(sentences, answers, strict=True)
    ]


def run(model=faithful, sentences=NEGATED, perturb="remove", **options):
    return negprobe.run(sentences, perturb=perturb, pair="en-ko", model=model, **options)


def overall(result):
    rates = result.rates[result.rates.distance.isna()]
    return {(one.perturbation, one.metric): (one.n, one.rate) for one in rates.itertuples()}


def test_the_judge_reads_polarity_and_what_it_cannot_tell_is_in_no_denominator(judge):
    result = run(faulty, judge=judge)
    assert result.rows.original_negated.tolist() == [False, True, True, True]
    assert result.rows.negated.tolist() == [False, False, pd.NA, False]
    assert overall(result) == {
        ("remove", "original_dropped"): (4, 1 / 4),
        ("remove", "affected"): (4, 3 / 4),
        ("remove", "polarity_changed"): (3, 2 / 3),
        ("remove", "no_cue"): (3, 1),
        ("remove", "negation_lost"): (2, 1),
        ("remove", "polarity_unsure"): (4, 1 / 4),
    }
    assert result.rows[["cue_count", "cue_spans"]].isna().all(axis=None)
    assert "was unsure in 1 of 4 usable rows" in repr(result)
    assert re.search(r"\|judge_weights:\w+\|judge_rules:\w+\|", result.signature)
    assert "detector" not in result.signature


def test_an_inserted_negation_is_read_from_the_variant(judge):
    def deaf_to_doors(sentences):
        return faithful(text.replace("is not open", "is open") for text in sentences)

    rows = run(deaf_to_doors, AFFIRMATIVE, "insert", judge=judge).rows
    assert rows.stayed_affirmative.tolist() == [True, False]
    assert not rows.original_invented.any()


def test_a_moved_negation_is_lost_only_where_the_translation_lacks_it(judge, monkeypatch):
    def deaf_at_the_end(sentences):
        return faithful(text.removesuffix("not") for text in sentences)

    monkeypatch.setattr(spool, "PART_ROWS", 7)
    rows = run(deaf_at_the_end, perturb="shuffle", judge=judge).rows
    assert rows.negation_lost.tolist() == rows.source.str.endswith("not").tolist()


def test_a_negation_that_may_be_a_stranded_item_is_in_no_rate(judge):
    def literal(sentences):
        return faithful(text.replace("did ever", "did not") for text in sentences)

    for system in [literal, faithful]:
        with pytest.warns(NegprobeWarning, match="no rate of polarity for npi; "):
            result = run(system, ["He did not ever call."], "npi", judge=judge)
        assert [name for (_, name), (n, _) in overall(result).items() if n] == ["affected"]
        assert "Polarity: not measured" in repr(result)
    assert verdict_cards(result, RunExamples(result))[1].statement.startswith("None can be named")

    sentences = ["He did not ever call.", "We did not ever meet.", *NEGATED[:2]]
    result = run(literal, sentences, ["remove", "remove-control"], judge=judge)
    rates = overall(result)
    assert rates["remove", "affected"][0] == rates["remove-control", "polarity_changed"][0] == 4
    assert rates["remove", "polarity_changed"] == (2, 1)
    assert rates["remove", "original_dropped"] == rates["remove", "polarity_unsure"] == (2, 0)
    gaps = result.differences
    gap = gaps[(gaps.metric == "polarity_changed") & gaps.distance.isna()]
    assert gap[["n", "n_against"]].to_numpy().tolist() == [[2, 2]]
    assert "Left out of the rates of polarity: 2 usable rows" in repr(result)
    assert not result.warnings


def test_auto_takes_the_default_model_only_where_there_is_no_detector(judge, monkeypatch):
    monkeypatch.setattr("negprobe.judging.DEFAULT_MODEL", str(judge))
    assert run().rows.polarity_changed.tolist() == [True] * 4

    def chinese(sentences):
        return ["我不去" if "not" in text else "我去" for text in sentences]

    choices = {"sentences": NEGATED[:1], "perturb": "remove", "pair": "en-zh", "model": chinese}
    assert negprobe.run(**choices).signature == negprobe.run(**choices, judge="rules").signature
    # The tiny model knows no Chinese cue, so its reading shows.
    named = negprobe.run(**choices, judge=judge, scope="rule")
    assert named.rows.original_dropped.tolist() == [True]
    assert "scope_changed" not in named.rows
    for other in [{"detector": "trinh2021"}, {"recipe": "trinh2021"}]:
        with pytest.raises(NegprobeError, match="--judge both say what reads polarity"):
            negprobe.run(**choices, judge=judge, **other)


def test_a_second_run_asks_the_judge_nothing_and_the_cache_names_its_answers(
    judge, empty_cache, monkeypatch, cli
):
    first = run(judge=judge)
    monkeypatch.delattr(InferenceModel, "_batches")
    pd.testing.assert_frame_equal(run(judge=judge).rows, first.rows)
    assert re.search(r" 16 answers +judge:", cli("cache").out)


def test_a_sample_is_drawn_by_the_judges_metrics(judge):
    sentences = [f"Tom{n} did not go." for n in range(60)]
    result = run(sentences=sentences, judge=judge, margin=0.2)
    assert len(result.rows) < 60
    assert overall(result)["remove", "negation_lost"][1] == 1


def test_the_noise_floor_has_the_judges_polarity(judge):
    seen = set()

    def forgetful(sentences):
        texts = [text.replace("is not", "is") if text in seen else text for text in sentences]
        seen.update(sentences)
        return faithful(texts)

    with pytest.warns(NegprobeWarning, match="asked again"):
        result = run(forgetful, judge=judge)
    floors = result.noise_floor.set_index("metric").rate.to_dict()
    assert floors == dict.fromkeys(["affected", "polarity_changed", "negation_lost"], 1 / 4)
    assert "Ann is not busy" in repr(result)


def test_an_unusable_translation_is_told_from_one_of_unknown_polarity(judge):
    def vague_or_silent(sentences):
        return [f"{VAGUE} {faithful([text])[0]}" if "not" in text else "" for text in sentences]

    with pytest.warns(NegprobeWarning, match="unusable"):
        result = run(vague_or_silent, judge=judge)
    assert [one["source"] for one in result.counts["unusable"]] == result.rows.source[:3].tolist()


def test_a_judged_run_is_saved_shown_compared_and_gated(judge, cli):
    def vague(sentences):
        return [f"{VAGUE} {text}" for text in faithful(sentences)]

    good = run(judge=judge)
    with pytest.warns(NegprobeWarning, match="can't tell the polarity in 100.0% of the rows"):
        bad = run(vague, judge=judge)
    good.save("good"), bad.save("bad")
    pd.testing.assert_frame_equal(negprobe.load("good").rates, good.rates)
    page = Path("bad/report.html").read_text("utf-8")
    assert "changed, polarity unknown" in page
    assert "None can be named" in page
    assert "Polarity not told" in cli("report good bad").out
    outcome = cli("compare good bad --fail-over remove:no_cue=1")
    assert outcome.status == 1
    assert "can't tell the polarity in 100.0% of the rows of remove, which is over" in outcome.err
    outcome = cli("run --pair en-ko --perturb remove --command false --fail-over fewer_cues=0.1")
    assert "unknown metric in --fail-over" in outcome.err


@pytest.mark.parametrize(
    ("choice", "lack"), [("auto", "could not be downloaded"), ("rules", "uses no model")]
)
def test_without_a_model_a_run_gives_affected_and_says_what_is_missing(offline, choice, lack):
    with pytest.warns(NegprobeWarning, match=f"'ko' has no detector and .*{lack}"):
        result = run(faulty, NEGATED + AFFIRMATIVE, ["remove", "insert"], judge=choice)
    assert overall(result) == {("remove", "affected"): (4, 3 / 4), ("insert", "affected"): (2, 1)}
    assert len(result.warnings) == 1
    assert "Polarity: not measured" in repr(result)
    assert "judge" not in result.signature
    with pytest.raises(NegprobeError, match="could not be downloaded"):
        run(judge="nobody/absent")


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_a_run_without_polarity_is_saved_shown_and_compared(judge, cli):
    def noisy(sentences):
        return faithful(f"{text} {draw.random()}" for text in sentences)

    draw = random.Random(0)
    run(judge=judge).save("judged")
    run(judge=judge).save("plain")
    run(noisy, perturb=["remove", "shuffle"], judge="rules").save("plain", overwrite=True)
    assert not list(Path("plain").glob("polarity_changed.*"))
    assert json.loads(Path("plain/run.json").read_bytes())["settings"]["detector"] is None
    assert negprobe.load("plain").noise_floor.metric.unique().tolist() == ["affected"]
    assert "Translations affected" in cli("report judged plain").out
    assert cli("plot plain").out.split() == ["plain/affected.png", "plain/affected.pdf"]
    assert cli("compare judged plain").status == 0
    comparison = negprobe.compare(["judged", "plain"])
    assert comparison.differences.metric.tolist() == ["affected"]
    assert any("judge (" in warning for warning in comparison.warnings)


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_a_rise_in_polarity_is_not_checked_against_a_run_that_was_read_otherwise(judge):
    runs = [run(detector=lambda text: NOT in text.split()), run(judge=judge)]
    definitions = [one.definitions for one in runs]
    for bound, count in [("no_cue=+0.5", 1), ("affected=+0.5", 0), ("no_cue=1", 0)]:
        thresholds = [Threshold.parse(bound, definitions)]
        assert len(comparison_breaches(negprobe.compare(runs), thresholds)) == count


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_the_device_is_the_judges_where_the_translator_has_none(judge):
    assert run(judge=judge, device="cpu").rows.original_negated.all()
    check = negprobe.check(pair="en-ko", model=faithful, limit=2, judge=judge, device="cpu")
    assert check.score.n == 2
    assert check.settings["detector"] is None and "detector" not in check.signature
    with pytest.raises(NegprobeError, match="--device has no effect"):
        run(judge="rules", device="cpu")
    with pytest.raises(NegprobeError, match="--device has no effect"):
        negprobe.check(pair="en-de", command="cat", judge="rules", device="cpu")
    on_ray = [ModelOptions(workers=2, device=device).local_device for device in ["cpu", "cuda"]]
    assert on_ray == ["cpu", "auto"]


def test_an_audit_with_no_detector_claims_no_share_of_real_errors(judge, monkeypatch):
    head = SimpleNamespace(layers=[0], share=lambda states: 0.0)
    monkeypatch.setattr("negprobe.judging.inference.head_for", lambda weights: head)
    assert negprobe.audit(["He came."], ["Er kam."], pair="en-de", judge=judge).flag_precision
    assert not negprobe.audit(["He came."], ["왔다."], pair="en-ko", judge=judge).flag_precision


def test_the_examples_of_stranded_items():
    for language, entry in tomllib.loads(STRANDED_ITEMS.read_text("utf-8")).items():
        for stranded, expected in entry["examples"]:
            assert mended(stranded, language) == expected
