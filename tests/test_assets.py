import re

import pytest
from safetensors.torch import load_file

import negprobe
from negprobe.reading.inputs import SAMPLE
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.model_files import weights_hash

SENTENCES = SAMPLE.read_text(encoding="utf-8").splitlines()


def test_the_sample_is_what_its_readme_says():
    assert len(set(SENTENCES)) == len(SENTENCES) == 541
    assert all(4 <= len(sentence.split()) <= 18 for sentence in SENTENCES)
    assert negprobe.perturb(perturb="remove").sentence_id.nunique() > 300
    assert negprobe.perturb(perturb="npi").sentence_id.nunique() >= 80
    affirmative = negprobe.perturb(perturb=["insert", "npi-licensed"])
    assert all(affirmative.perturbation.value_counts()[["insert", "npi-licensed"]] >= 70)


@pytest.mark.parametrize("pair", ["en-ja", "en-zh"])
def test_a_builtin_model_is_small_and_its_card_describes_these_weights(pair):
    folder = builtin_models()[pair]
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 10_000_000
    assert weights_hash(folder) in (folder / "README.md").read_text(encoding="utf-8")
    assert not load_file(folder / "model.safetensors")["model.shared.weight"][-1].any()


@pytest.mark.parametrize("pair", ["en-ja", "en-zh"])
def test_a_builtin_model_keeps_most_negations(pair):
    negated = [sentence for sentence in SENTENCES if re.search(r"\bnot\b", sentence)]
    translations = [one.text for one in negprobe.translate(negated, pair=pair, model="builtin")]
    detections = negprobe.detect(translations, lang=pair[3:])
    assert sum(detection.negated for detection in detections) >= 0.8 * len(negated)
