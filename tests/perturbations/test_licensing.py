"""Which polarity items the npi perturbations take and touch. The sentences are model-written."""

import re

import pytest

import negprobe
from negprobe.protocols import ProbeOptions, Skip
from negprobe_perturbations.english.items import Occurrence
from negprobe_perturbations.english.licensing import _COMPILED, RULES, _marked
from negprobe_perturbations.english.probes import DETECTOR
from negprobe_perturbations.npi import RemoveWithNpi
from negprobe_perturbations.npi_ablate import AblateNpi
from negprobe_perturbations.npi_licensed import LicensedNpi

pytestmark = pytest.mark.quick

ITEMS = (
    "any",
    "anything",
    "anyone",
    "ever",
    "yet",
    "at all",
    "either",
    "anymore",
    "neither",
    "nor",
)


def outcomes(perturbation, sentence, cues="contractions"):
    return [
        outcome.reason if isinstance(outcome, Skip) else outcome.source
        for outcome in perturbation().perturb(sentence, ProbeOptions("en", cues, ITEMS))
    ]


@pytest.mark.parametrize(
    ("kind", "place"), [(kind, place) for kind in _COMPILED for place in range(len(RULES[kind]))]
)
def test_each_rule_fits_its_example(kind, place):
    left, item, right = re.split(r"[\[\]]", RULES[kind][place]["example"])
    sentence = left + item + right
    occurrence = Occurrence(item, len(left), len(left + item))
    cue = DETECTOR.detect(sentence).cues[0] if kind == "not_by_cue" else None
    assert _COMPILED[kind][place].fits(item, _marked(sentence, occurrence, cue))


@pytest.mark.parametrize(
    "sentence",
    [
        "It isn't the worst I've ever seen.",
        "This is not the first time anyone has asked.",
        "The play was not her finest yet.",
        "It is not colder than it ever was.",
        "He is not as calm as he ever was.",
        "That is not all I ever wanted.",
        "Haven't you told anyone?",
        "Why did she not say anything?",
        "If you don't need anything, I will go.",
        "If, however, it does not help at all, stop.",
        "Do not open the door if anyone knocks.",
        "I don't know whether she has left yet.",
        "He did not leave without saying anything.",
        "We did not get there before anyone else.",
        "She is not the only one who ever asked.",
        "Only Kim did not eat anything.",
        "Everyone who has not paid yet must wait.",
        "I do not doubt that anyone saw it.",
        "I am not sorry that I ever went.",
        "He is not too proud to ask anyone.",
        "I never said that he did not know anything.",
        "I am not hungry, but my dog eats anything.",
        "I am not worried because she can fix anything.",
        "We do not lock it. Has anyone complained?",
        "I don't like people who believe anything.",
        "The best meal I ever had was not expensive.",
        "If anyone calls, I am not here.",
        "She can't ski, and neither can I.",
    ],
)
@pytest.mark.parametrize("perturbation", [RemoveWithNpi, AblateNpi])
def test_an_item_that_does_not_depend_on_the_cue_is_skipped(perturbation, sentence):
    assert outcomes(perturbation, sentence)[0] in ("not_licensed_by_cue", "not_polarity_use")


@pytest.mark.parametrize(
    "sentence",
    [
        "It was cold, yet he did not mind.",
        "It is not large yet comfortable.",
        "He does not read just any book.",
        "You can not say anything you want.",
        "She is not like any other teacher.",
        "I do not want either red, blue or green.",
        "It has not rained ever since.",
        "Do not shoot at all the targets.",
    ],
)
@pytest.mark.parametrize("perturbation", [RemoveWithNpi, AblateNpi])
def test_free_choice_and_look_alikes_are_skipped(perturbation, sentence):
    assert outcomes(perturbation, sentence) == ["not_polarity_use"]


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        ("I don't think that he has any money.", "I do think that he has some money."),
        ("The best cooks don't waste anything.", "The best cooks do waste something."),
        ("It is not true that anyone can see it.", "It is true that someone can see it."),
        ("I haven't met the guest yet.", "I have met the guest."),
        ("I didn't give the rest anything.", "I did give the rest something."),
        ("If it rains, we won't see anyone.", "If it rains, we will see someone."),
        ("You haven't told anyone, have you?", "You have told someone, have you?"),
        ("I don't know what to say anymore.", "I do know what to say."),
        ("She was not surprised at all.", "She was surprised."),
        ("I am not ready for it either.", "I am ready for it too."),
        ("It does not, however, help at all.", "It does, however, help."),
        ("Don't tell anyone if anything breaks.", "Do tell someone if anything breaks."),
        ("If anyone asks, I don't know anything.", "If anyone asks, I do know something."),
        (
            "I haven't told anyone that it's the worst I've ever seen.",
            "I have told someone that it's the worst I've ever seen.",
        ),
        (
            "We don't sell any maps as the shop takes any card.",
            "We do sell some maps as the shop takes any card.",
        ),
    ],
)
def test_only_what_the_cue_licensed_is_made_neutral(sentence, source):
    assert outcomes(AblateNpi, sentence) == [source]


def test_each_cue_has_its_own_items():
    assert outcomes(AblateNpi, "I don't eat anything, and he doesn't call anyone.") == [
        "I do eat something, and he does not call anyone.",
        "I do not eat anything, and he does call someone.",
    ]


@pytest.mark.parametrize(
    ("sentence", "outcome"),
    [
        ("He left without any money.", "He left with some money."),
        ("Nobody said anything.", "Somebody said something."),
        ("We were unable to find any seats.", "We were able to find some seats."),
        ("He is unhappy in any weather.", "not_licensed_by_cue"),
    ],
)
def test_other_cues_license_items_too(sentence, outcome):
    assert outcomes(AblateNpi, sentence, "all") == [outcome]


def test_the_papers_recipe_takes_an_item_anywhere_and_in_any_sense():
    sentences = [
        "Yet he did not come.",
        "It is not the worst I have ever seen.",
        "It is not in yet.",
    ]
    variants = negprobe.perturb(sentences, perturb=["npi", "npi-ablate"], recipe="trinh2021")
    assert variants[["perturbation", "npi", "source"]].to_numpy().tolist() == [
        ["npi", "yet", "Yet he did come."],
        ["npi", "ever", "It is the worst I have ever seen."],
        ["npi", "yet", "It is in yet."],
        ["npi-ablate", "yet", "It is in."],
    ]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Can I take any seat I like?", "not_polarity_use"),
        ("Is she taller than anyone else?", "not_polarity_use"),
        ("I will do anything, so what do you need?", "not_polarity_use"),
        ("Can I use the pool any time?", "not_polarity_use"),
        ("If you could be anyone, who would it be?", "not_polarity_use"),
        ("Does that mean anyone can learn it?", "not_polarity_use"),
        ("Say as little as possible to anyone.", "not_polarity_use"),
        ("Do you like either?", "no_safe_neutral"),
        ("If you hear either, call me.", "no_safe_neutral"),
        ("There are few if any seats.", "no_safe_neutral"),
        ("What ever do you mean?", "not_polarity_use"),
        ("He eats anything, right?", "no_licensor"),
        ("The best students can solve anything.", "no_licensor"),
        ("Is this yours, by any chance?", "no_safe_neutral"),
    ],
)
def test_npi_licensed_skips_free_choice_and_what_no_licensor_reaches(sentence, reason):
    assert outcomes(LicensedNpi, sentence) == [reason]


@pytest.mark.parametrize(
    "sentence", ["Can I be of any help?", "Can anyone hear me?", "If anyone can do it, Kim can."]
)
def test_a_modal_alone_is_no_sign_of_free_choice(sentence):
    assert outcomes(LicensedNpi, sentence) == [sentence]


@pytest.mark.parametrize(
    ("sentence", "outcome"),
    [
        ("I don't like either.", "no_safe_neutral"),
        ("We don't have either.", "no_safe_neutral"),
        ("She didn't talk about either.", "no_safe_neutral"),
        ("I don't like it either.", "I do like it too."),
        ("I don't know either.", "I do know too."),
    ],
)
def test_only_the_adverb_either_becomes_too(sentence, outcome):
    assert outcomes(AblateNpi, sentence) == [outcome]


def test_npi_licensed_makes_only_the_licensed_item_neutral():
    sentence = "We will wait if anyone calls, and I am ready for anything."
    [variant] = LicensedNpi().perturb(sentence, ProbeOptions("en", "contractions", ITEMS))
    assert variant.original == sentence.replace("anyone", "someone")
