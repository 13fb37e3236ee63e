import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe.defaults import NPIS
from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe.reading.text import normalise
from negprobe_perturbations.english.items import find_items
from negprobe_perturbations.english.neutralising import _REWRITES, RULES, _rule_for, neutralise
from negprobe_perturbations.npi import RemoveWithNpi
from negprobe_perturbations.npi_ablate import AblateNpi
from negprobe_perturbations.npi_licensed import LicensedNpi

ALL_ITEMS = tuple(dict.fromkeys(item for rule in RULES["rule"] for item in rule["items"]))


def outcomes(perturbation, sentence, npis=NPIS, cues="contractions"):
    return list(perturbation().perturb(sentence, ProbeOptions("en", cues, npis)))


@pytest.mark.parametrize(("entry", "rule"), list(zip(RULES["rule"], _REWRITES, strict=True)))
def test_each_rule_gives_its_example(entry, rule):
    sentence, *result = entry["example"]
    assert _rule_for(sentence, find_items(sentence, rule.items)[0]) is rule
    assert neutralise(sentence, rule.items) == (result[0] if result else Skip("no_safe_neutral"))


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        ("We haven't bought anything at all yet.", "We have bought something."),
        ("He does not like it either.", "He does like it too."),
        ("He does not like it, either.", "He does like it, too."),
        ('I have not read "Emma" either.', 'I have read "Emma" too.'),
        ("I DID NOT SEE ANYTHING!", "I DID SEE SOMETHING!"),
        ("Yet we did not buy anything.", "Yet we did buy something."),
        ("That is not at all a bad idea.", "That is a bad idea."),
        ("Don't ever call, Kim.", "Do call, Kim."),
        ("He doesn't smoke nor drink.", "He does smoke and drink."),
    ],
)
def test_ablation(sentence, source):
    (outcome,) = outcomes(AblateNpi, sentence)
    assert outcome.source == source


@pytest.mark.parametrize(
    ("sentence", "npis", "source"),
    [
        ("I can't wait any longer.", ("any",), "I can wait."),
        ("The mill isn't there any more.", ("any more",), "The mill is there."),
        ("I can't wait any longer.", ("any", "any longer"), "I can wait."),
        ("I don't have any doubt whatsoever.", ("any", "whatsoever"), "I do have some doubt."),
        ("I haven't told anyone yet.", ("anyone",), "I have told someone yet."),
    ],
)
def test_the_listed_items_and_no_others_are_neutralised(sentence, npis, source):
    assert outcomes(AblateNpi, sentence, npis)[0].source == source


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("He did not come.", "no_npi"),
        ("It was cold, yet he did not mind.", "not_polarity_use"),
        ("We can not win at all costs.", "not_polarity_use"),
        ("Not at all.", "no_safe_neutral"),
        ("Sorry, not yet.", "no_safe_neutral"),
        ("He did not lift a finger.", "no_safe_neutral"),
    ],
)
def test_what_cannot_be_ablated_has_a_reason(sentence, reason):
    assert outcomes(AblateNpi, sentence, (*NPIS, "lift a finger")) == [Skip(reason)]


@pytest.mark.parametrize(
    ("sentence", "baseline", "item"),
    [
        ("It is the best car I have ever seen.", "It is the best car I have seen.", "ever"),
        ("Ever been to Oslo?", "Been to Oslo?", "ever"),
        ("Has Mr. Li said anything yet?", "Has Mr. Li said something?", "anything"),
        ("If it hurts at all, stop.", "If it hurts, stop.", "at all"),
        ("Yet did he eat anything?", "Yet did he eat something?", "anything"),
    ],
)
def test_a_licensed_item_is_compared_with_its_neutral_form(sentence, baseline, item):
    assert outcomes(LicensedNpi, sentence) == [Variant(baseline, sentence, npi=item)]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Have you eaten?", "no_npi"),
        ("Haven't you eaten yet?", "has_cue"),
        ("Did he refuse to say anything?", "has_cue"),
        ("It is the best ever, isn't it?", "idiom"),
        ("Is it small yet strong?", "not_polarity_use"),
        ("Do you want either tea or milk?", "not_polarity_use"),
        ("I would do anything for a nap.", "not_polarity_use"),
        ("I am too tired to eat anything.", "no_licensor"),
        ("Is the best yet to come?", "no_safe_neutral"),
    ],
)
def test_what_is_not_licensed_has_a_reason(sentence, reason):
    assert outcomes(LicensedNpi, sentence) == [Skip(reason)]


PIECES = [*ALL_ITEMS, "not", "not", "don't", "never", "Yet", "ANY", "I", "do", "as", "and", "a"]
PIECES += ["see", "it,", "if", "of", "?", "?", ".", '"', "(", "İ", "ſ"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join).map(normalise)


@given(TEXTS, st.sampled_from(["contractions", "all"]), st.sampled_from([NPIS, ALL_ITEMS]))
def test_an_ablation_pairs_with_npi_and_has_less_of_its_item(text, cues, npis):
    paired = outcomes(RemoveWithNpi, text, npis, cues)
    for one, other in zip(paired, outcomes(AblateNpi, text, npis, cues), strict=True):
        if isinstance(one, Skip):
            assert other == one
        elif isinstance(other, Variant):
            assert {**vars(other), "source": one.source} == vars(one)
            assert len(find_items(other.source, [one.npi])) < len(find_items(one.source, [one.npi]))
            assert other.source == normalise(other.source) != ""


@given(TEXTS, st.sampled_from([NPIS, ALL_ITEMS]))
def test_a_licensed_sentence_is_kept_and_its_baseline_differs(text, npis):
    (outcome,) = outcomes(LicensedNpi, text, npis)
    if isinstance(outcome, Variant):
        assert outcome.source == text != outcome.original == normalise(outcome.original)
