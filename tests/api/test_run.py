import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.protocols import Detection, Variant


def test_rows_have_the_documented_columns_in_order(real_run):
    assert list(real_run.rows) == [
        *["sentence_id", "cue_index", "perturbation", "distance", "npi", "other_cues"],
        *["original", "source", "original_translation", "translation"],
        *["original_negated", "negated", "original_cue_count", "cue_count", "status"],
        *["original_dropped", "affected", "polarity_changed", "no_cue", "negation_lost"],
        *["fewer_cues", "original_cue_spans", "cue_spans", "as_written"],
    ]
    assert list(real_run.rates) == [
        "perturbation",
        "metric",
        "distance",
        "n",
        "rate",
        "low",
        "high",
    ]


def test_a_real_model_loses_the_negation_when_the_cue_goes(real_run):
    removal = real_run.rows[real_run.rows.perturbation == "remove"].iloc[0]
    assert removal.source == "He is answering the phone."
    assert (removal.original_negated, removal.negated) == (True, False)


def test_counts_account_for_every_sentence(real_run):
    counts = real_run.counts
    assert (counts["read"], counts["probed"], counts["skipped"]) == (4, 3, {"no_cue": 1})
    assert counts["perturbations"]["npi"]["skipped"] == {"no_npi": 1, "no_cue": 1}
    assert list(real_run.rows.sentence_id.unique()) == [1, 3, 4]


def test_the_signature_names_what_the_rates_depend_on(real_run):
    digits = "[0-9a-f]{12}"
    assert re.fullmatch(
        f"negprobe:{negprobe.__version__} pair:en-ja model:builtin-en-ja weights:{digits} "
        f"tokenizer:{digits} backend:ctranslate2 precision:float32 beam:4 detector:default "
        f"detector_hash:{digits} perturbation_hash:{digits} cues:contractions seed:0",
        real_run.signature.replace("|", " "),
    )


class Affix:
    languages = ("en",)

    def __init__(self, text):
        self.text = text

    def perturb(self, sentence, options):
        yield Variant(sentence, sentence + self.text)

    def detect(self, text):
        return Detection((), text.count(self.text))


def test_the_signature_changes_with_a_plugin_or_with_a_hidden_models_answers():
    def run(perturb="!", detector="不", answer="我不去"):
        return negprobe.run(
            ["I do not go."],
            perturb=Affix(perturb),
            pair="en-zh",
            detector=Affix(detector),
            model=lambda sentences: [answer] * len(sentences),
        )

    runs = [run(), run(perturb="?"), run(detector="没"), run(answer="我去")]
    assert len({one.signature for one in [*runs, run()]}) == 4
    with pytest.warns(NegprobeWarning) as caught:
        negprobe.compare(runs)
    differing = [str(one.message).partition("more than the model: ")[2] for one in caught]
    assert [text.split(" (")[0] for text in differing if text] == [
        "the code or settings of Affix",
        "detector_hash",
    ]


def test_limit_draws_probe_sentences_by_seed():
    sentences = [f"I {verb} want {n} cats." for n in range(50) for verb in ["do", "do not"]]

    def drawn(seed):
        return negprobe.perturb(sentences, perturb=["shuffle", "remove"], limit=7, seed=seed)

    assert drawn(1).sentence_id.nunique() == 7
    skipped = drawn(1).attrs["counts"]["skipped"]
    assert skipped["no_cue"] + skipped["not_drawn"] == 93
    assert skipped["no_cue"] < 20
    assert list(drawn(1).sentence_id) == sorted(drawn(1).sentence_id) != list(drawn(2).sentence_id)


def test_blank_missing_and_overlong_sentences_are_counted_and_keep_their_numbers():
    column = pd.Series(["", None, "I do not" + " go" * 300, "I do not go."])
    variants = negprobe.perturb(column, perturb="remove")
    assert list(variants.sentence_id) == [4]
    assert variants.attrs["counts"]["skipped"] == {"blank": 2, "too_long": 1}


def test_each_distinct_sentence_is_translated_once(table_translator):
    model = table_translator({}, default="不")
    model.info = replace(model.info, deterministic=True)
    negprobe.run(
        ["I do not, yet.", "I don't, yet."], perturb=["remove", "npi"], pair="en-zh", model=model
    )
    assert sorted(model.seen) == ["I do not, yet.", "I do, yet."]


def test_a_translator_that_drops_a_line_is_an_error(table_translator):
    model = table_translator({}, default="不")
    model.translate = lambda sentences: []
    with pytest.raises(NegprobeError, match="0 translations for 2 sentences"):
        negprobe.run(["I do not."], perturb="remove", pair="en-zh", model=model)


@pytest.mark.parametrize(
    ("output", "message"), [("I do not.", "10 wrong_language"), ("好", "only 0 of 10")]
)
def test_translations_that_the_detector_cannot_judge_are_warned_of(
    table_translator, output, message
):
    sentences = [f"I do not want {n}." for n in range(10)]
    with pytest.warns(NegprobeWarning, match=message):
        negprobe.run(sentences, perturb="remove", pair="en-zh", model=table_translator({}, output))


def test_a_file_name_is_not_taken_for_a_sentence():
    with pytest.raises(NegprobeError, match="pass Path"):
        negprobe.detect(__file__, lang="en")


def test_input_far_longer_than_the_training_data_is_warned_of():
    sentence = "The committee did not agree" + " on the new budget and" * 6 + " on the date."
    with pytest.warns(NegprobeWarning) as caught:
        negprobe.run([sentence], perturb="remove", pair="en-zh", model="builtin")
    assert "1 of 1 sentences are longer" in str(caught[0].message)


def test_a_perturbation_with_nothing_to_probe_is_warned_of():
    with pytest.warns(NegprobeWarning, match="npi has no sentence"):
        negprobe.perturb(["I do not."], perturb=["remove", "npi"])


class Shout:
    name = "shout"
    languages = ("es",)

    def perturb(self, sentence, options):
        yield Variant(sentence, sentence.upper())


class EndsInNo:
    def detect(self, text):
        return Detection((), count=int(text.endswith("no")))


def test_a_users_own_objects_work_for_any_pair(table_translator):
    model = table_translator({"no voy": "io no", "NO VOY": "io"})
    run = negprobe.run("no voy", perturb=Shout(), pair="es-it", model=model, detector=EndsInNo())
    assert list(run.rows[["perturbation", "negation_lost"]].iloc[0]) == ["shout", True]
    assert "detector:EndsInNo" in run.signature


def test_a_plugin_can_be_named_by_module_and_attribute():
    (detection,) = negprobe.detect(
        ["非常好"], lang="zh", detector="negprobe_detectors.trinh2021:ChineseRules"
    )
    assert detection.negated
    with pytest.raises(NegprobeError, match="is not a Detector"):
        negprobe.detect(["好"], lang="zh", detector="os:sep")


def test_the_core_imports_no_plugin_and_no_torch_until_needed():
    code = "import sys, negprobe.cli, negprobe.api.run; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "negprobe_detectors", "negprobe_perturbations"} & {
        *modules
    }


def test_tokenised_text_is_joined_with_a_warning_unless_the_model_needs_tokens():
    def sent(**options):
        return negprobe.translate(["I do n't know ."], pair="en-de", model=lambda x: x, **options)[
            0
        ].text

    with pytest.warns(NegprobeWarning, match="--keep-tokens"):
        assert sent() == "I don't know."
    assert sent(keep_tokens=True) == "I do n't know ."


@pytest.mark.parametrize("column", [0, "0"])
def test_a_dataframes_numbered_columns_go_by_their_labels(column):
    frame = pd.DataFrame([["I do not go.", "We do not stay."]])
    assert list(negprobe.perturb(frame, perturb="remove", column=column).source) == ["I do go."]
