import itertools
from collections import Counter

import pytest

from negprobe import NegprobeError
from negprobe.languages import Pair
from negprobe.reading.parallel import Example
from negprobe.training.splitting import assign, parse_split, split_examples

PAIR = Pair("en", "zh")


def numbered(count=None):
    return (Example(f"Sentence {n}.", str(n)) for n in itertools.islice(itertools.count(), count))


def test_a_sentence_and_its_twins_are_held_out_together():
    twins = ["I can't count {}.", "I cannot count {}!", "i can not count {}"]
    examples = [Example(twin.format(n), str(n)) for twin in twins for n in range(200)]
    split = split_examples(examples, PAIR, seed=0)
    parts = [split.train, split.validation, split.test]
    assert [len(part) for part in parts] == [576, 12, 12]
    assert [len({example.target for example in part}) for part in parts] == [192, 4, 4]
    assert set(split_examples(examples[::-1], PAIR, seed=0).test) == set(split.test)


@pytest.mark.parametrize(("text", "test"), [("6,2", "89"), ("6, 2, 1", "8"), ("0.006k,2", "89")])
def test_the_papers_split_takes_the_parts_in_order(text, test):
    split = split_examples(numbered(10), PAIR, 0, parse_split(text))
    parts = [split.train, split.validation, split.test]
    assert ["".join(one.target for one in part) for part in parts] == ["012345", "67", test]


def test_sizes_are_read_as_the_paper_writes_them_and_must_fit():
    assert parse_split("10M,2M,2m") == (10_000_000, 2_000_000, 2_000_000)
    with pytest.raises(NegprobeError, match="10 pairs are too few"):
        split_examples(numbered(10), PAIR, 0, (8, 3))
    for text in ["8M", "8,000,000,1", "80%,10%", "-1,5"]:
        with pytest.raises(NegprobeError, match="as in 8M,1M"):
            parse_split(text)


def test_an_endless_corpus_is_split_as_it_comes():
    parts = assign(numbered(), PAIR, (), seed=0, memory=100)
    counts = Counter(part for part, _ in itertools.islice(parts, 20_000))
    assert counts["test"] == pytest.approx(400, abs=60)
    assert counts["validation"] == pytest.approx(400, abs=60)


def test_the_corpus_is_read_to_its_end_where_a_fault_may_show():
    examples = numbered(10)
    split_examples(examples, PAIR, 0, (2, 2, 2))
    assert next(examples, None) is None
