import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.defaults import NPIS
from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_detectors.english import EnglishDetector
from negprobe_perturbations.remove import Remove
from negprobe_perturbations.remove_control import RemoveControl
from negprobe_perturbations.shuffle import Shuffle
from negprobe_perturbations.shuffle_control import ShuffleControl

PHONE = "He is not answering the phone."
DETECTOR = EnglishDetector()


def outcomes(perturbation, sentence, seed=0, cues="contractions"):
    return list(perturbation().perturb(sentence, ProbeOptions("en", cues, NPIS, seed)))


def over_seeds(perturbation, sentence, distance=None):
    return {
        one.source
        for seed in range(60)
        for one in outcomes(perturbation, sentence, seed)
        if isinstance(one, Variant) and one.distance == distance
    }


def test_words_that_need_not_cross_the_cue_are_preferred():
    assert over_seeds(ShuffleControl, PHONE, 1) == {
        "is He not answering the phone.",
        "He is not the answering phone.",
        "He is not answering phone. the",
    }
    assert over_seeds(ShuffleControl, PHONE, -2) == {"He is not phone answering the."}


def test_a_word_crosses_the_cue_where_none_can_avoid_it():
    assert over_seeds(ShuffleControl, PHONE, 3) == {
        "is not answering He the phone.",
        "He not answering the is phone.",
    }


@pytest.mark.parametrize("sentence", ["Do not go.", "Go, not stay.", "Not very very"])
def test_stepping_over_only_the_cue_or_a_twin_is_no_control(sentence):
    pairs = zip(outcomes(Shuffle, sentence), outcomes(ShuffleControl, sentence), strict=True)
    controls = {control for paired, control in pairs if abs(paired.distance) == 1}
    assert controls == {Skip("no_control_word")}


def test_cues_idioms_and_items_are_never_deleted():
    sentence = "Kim never sings, not only here, and won't dance at all."
    original = sentence.replace("won't", "will not")
    deleted = {
        word.strip(",")
        for source in over_seeds(RemoveControl, sentence)
        for word in Counter(original.replace(",", "").split())
        - Counter(source.replace(",", "").split())
    }
    assert deleted == {"Kim", "sings", "here", "and", "will", "dance"}


def test_deletion_keeps_case_and_punctuation_but_takes_an_abbreviation_whole():
    assert over_seeds(RemoveControl, "Mr. Li isn't in.") == {
        "Li is not in.",
        "Mr. is not in.",
        "Mr. Li not in.",
        "Mr. Li is not.",
    }


def test_a_deletion_never_turns_the_negation_into_an_idiom():
    assert "I do not only fish." not in over_seeds(RemoveControl, "I do not eat only fish.")


def test_a_sentence_with_no_other_word_is_counted():
    assert outcomes(RemoveControl, "Not yet.") == [Skip("no_control_word")]


def test_the_choice_is_even():
    sources = Counter(outcomes(RemoveControl, PHONE, seed)[0].source for seed in range(500))
    assert len(sources) == 5
    assert all(65 < count < 135 for count in sources.values())


def test_another_process_makes_the_same_choices():
    script = f"""
import json
from negprobe.protocols import ProbeOptions
from negprobe_perturbations.remove_control import RemoveControl
from negprobe_perturbations.shuffle_control import ShuffleControl
options = ProbeOptions("en", "contractions", {NPIS!r}, 7)
controls = [ShuffleControl(), RemoveControl()]
print(json.dumps([one.source for each in controls for one in each.perturb({PHONE!r}, options)]))
"""
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    here = outcomes(ShuffleControl, PHONE, 7) + outcomes(RemoveControl, PHONE, 7)
    assert json.loads(printed) == [one.source for one in here]


PIECES = ["not", "don't", "never", "ain't", "unkind", "yet", "at all", "only", "Kim", "did", "did"]
PIECES += ["red,", "(big)", "-", '"so', "Mr.", "é", "go—not", "end."]
SENTENCES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(" ".join)


@given(SENTENCES, st.integers(), st.sampled_from(["not", "contractions", "all"]))
@pytest.mark.parametrize(("cue", "control"), [(Shuffle, ShuffleControl), (Remove, RemoveControl)])
def test_a_control_pairs_with_each_outcome_and_repeats_none(cue, control, sentence, seed, cues):
    paired = outcomes(cue, sentence, seed, cues)
    taken = {one.source for one in paired if isinstance(one, Variant)}
    for one, other in zip(paired, outcomes(control, sentence, seed, cues), strict=True):
        if isinstance(one, Skip):
            assert other == one
        elif other != Skip("no_control_word"):
            assert {**vars(other), "source": one.source} == vars(one)
            assert other.source not in {*taken, one.original}
            if control is RemoveControl:
                assert DETECTOR.detect(other.source).count == DETECTOR.detect(one.original).count


@given(st.permutations(["not", "yet", "Kim", "saw", "red", "cars", "42"]), st.integers())
def test_one_bystander_moves_by_the_distance(words, seed):
    for one in outcomes(ShuffleControl, " ".join(words), seed):
        if isinstance(one, Variant):
            new = one.source.split()
            assert any(
                new.index(word) - words.index(word) == one.distance
                and [w for w in new if w != word] == [w for w in words if w != word]
                for word in set(words) - {"not", "yet"}
            )
