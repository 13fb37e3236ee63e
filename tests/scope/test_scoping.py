import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe import NegprobeError, scope
from negprobe.protocols import ProbeOptions, Variant
from negprobe_perturbations.shuffle import Shuffle

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")


def run(sentences, perturb, model=lambda texts: ["我不去。"] * len(texts), **options):
    options = {"pair": "en-zh", "scope": "rule"} | options
    return negprobe.run(sentences, perturb=perturb, model=model, **options)


def test_a_moved_cue_lands_inside_or_outside_its_scope(tmp_path):
    result = run(["When it rains, we do not go, but Tom does."], ["shuffle", "remove"])
    moved = result.rows.dropna(subset="distance")
    assert list(moved.distance[moved.in_scope]) == [-2, -1, 1]
    assert result.rows.in_scope.isna().sum() == 1
    assert "|scope:rule|" in result.signature
    loaded = negprobe.load(result.save(tmp_path / "run"))
    rates = loaded.rates_by("scope").query("metric == 'affected' and distance.isna()")
    assert dict(rates[["group", "n"]].to_numpy()) == {"inside the scope": 3, "outside the scope": 6}
    assert "outside the scope" in repr(loaded)
    assert len(loaded.plot(by="scope").lines) == 2


def test_an_item_is_in_the_scope_or_not():
    sentences = ["He did not buy anything.", "He did not come, yet we stayed."]
    assert list(run(sentences, "npi", recipe="trinh2021").rows.in_scope) == [True, False]


def test_a_chinese_cue_lands_inside_or_outside_its_scope():
    rows = run(
        ["天黑了，我不想去，他想去。"], "shuffle", lambda texts: ["No."] * len(texts), pair="zh-en"
    ).rows
    assert list(rows.source[rows.in_scope]) == [
        "天黑了，不我想去，他想去。",
        "天黑了，我想不去，他想去。",
        "天黑了，我想去，不他想去。",
    ]
    assert "scope_changed" not in rows


@pytest.mark.parametrize(
    ("translation", "changed"),
    [
        ("他不喜欢喝茶，我爱咖啡。", False),
        ("他不爱喝茶，但我很爱咖啡。", False),
        ("他喜欢喝茶，我不爱咖啡。", True),
        ("他不喜欢喝茶，我不爱咖啡。", True),
        ("雨没有停。", True),
        ("他喜欢喝茶，我爱咖啡。", None),
    ],
)
def test_a_negation_that_moves_to_other_words_is_told_from_a_rewording(translation, changed):
    def model(texts):
        return ["他不喜欢喝茶，我爱咖啡。" if "not" in text else translation for text in texts]

    result = run(["He does not like tea."], "remove", model)
    (rate,) = result.rates.query("metric == 'scope_changed'").itertuples()
    assert (rate.n, rate.rate if rate.n else None) == (changed is not None, changed)
    if changed is not None:
        assert list(result.rows.original_negated_span) == ["他不喜欢喝茶"]


def test_a_trained_model_serves_the_side_in_its_language(toy_file, tmp_path, cli):
    assert cli("scope train --lang en --epochs 15 --out model --input", toy_file).status == 0
    sentence = "well , we do not sing , today"
    rows = run([sentence.replace(" ,", ",")], "shuffle", scope=tmp_path / "model")
    (negation,) = scope.load_resolver(tmp_path / "model", "en").resolve([rows.rows.original[0]])[0]
    assert negation.covers(len(rows.rows.original[0]) - 5, len(rows.rows.original[0]))
    assert rows.rows.in_scope.iloc[-1]
    assert rows.settings["scope"].startswith("model@")
    assert rows.settings["scope"].endswith(",rule")
    with pytest.raises(NegprobeError, match="is for 'en'"):
        run(["我不去。"], "remove", pair="zh-ja", scope=tmp_path / "model")


def test_a_pair_with_no_scope_rule_is_refused():
    with pytest.raises(NegprobeError, match="needs English or Chinese"):
        run(["行かない。"], "remove", pair="ja-de")


WORDS = st.lists(st.sampled_from(["we", "go,", "(a)", "“so”", "-", "it."]), max_size=4)


@given(WORDS, st.sampled_from(["not", "not,", "(not", "not."]), WORDS)
def test_the_anchor_is_the_word_beside_the_moved_cue(before, cue, after):
    sentence = " ".join([*before, cue, *after])
    for one in Shuffle().perturb(sentence, ProbeOptions("en", "not", ())):
        if isinstance(one, Variant):
            word = one.original[slice(*one.anchor)].replace("not", "").replace(" ", "")
            beside = f"{word}not" if one.distance > 0 else f"not{word}"
            assert beside in one.source.replace(" ", "")
