import pytest

from negprobe.training.twins import LISTS, is_augmented, twins_among


@pytest.mark.parametrize(("first", "second"), LISTS["examples"])
def test_each_twin_gives_the_other_away(first, second):
    assert twins_among([first], [second]) == {first}
    assert twins_among([second], [first]) == {second}


@pytest.mark.parametrize("sentence", ["He didn't run.", "She came.", "He came home."])
def test_another_sentence_is_no_twin(sentence):
    assert not twins_among([sentence], ["He came.", "He did not come."])


@pytest.mark.parametrize(
    ("held_out", "trained"),
    [
        ("Tom and Mary went to Boston.", "Tom, sit down."),
        ("However, prices rose in March.", "However, the dog slept."),
        ("No.", "The dog slept."),
    ],
)
def test_one_shared_word_makes_no_twin(held_out, trained):
    assert not twins_among([held_out], [trained])


def test_a_stock_clause_makes_no_twin_of_a_long_sentence():
    long = (
        "The council's new plan for the harbour would cost the town far more than its critics "
        "feared when work on the old sea wall began last spring, he said."
    )
    assert not twins_among([long], ["It will rain, he said."])


def test_augmented_text_is_known_by_counterfactuals_beside_their_originals():
    ordinary = [f"Room {number} is {'not ' * (number % 2)}free." for number in range(100)]
    assert not is_augmented(ordinary)
    assert not is_augmented(["I am here.", "I'm here.", *ordinary])
    assert is_augmented([*ordinary, "It isn't safe.", "It is safe.", "I can't go.", "I can go."])
