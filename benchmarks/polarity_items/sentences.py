"""The sets of English sentences with a polarity item, less what a model was trained on."""

import json
import re
from pathlib import Path

from benchmarks.detection import english
from negprobe.languages import Pair
from negprobe.reading.parallel import ParallelText
from negprobe.training.splitting import sentence_place, split_examples
from negprobe.translators.catalogue import builtin_models

ITEMS = (
    *("any", "anything", "anyone", "anybody", "anywhere", "ever", "yet", "at all", "either"),
    *("anymore", "any more", "any longer"),
)
SHORT, LONG, WRITTEN, TEMPLATES = "short", "long", "model-written", "blimp"

_SHORT_WORDS = 15
_TEMPLATES = 300
_HAS_ITEM = re.compile(rf"\b(?:{'|'.join(ITEMS)})\b", re.IGNORECASE)


class Corpora:
    def __init__(self, data: Path) -> None:
        self._trained: dict[str, set[float]] = {}
        self._tatoeba: list[str] = []
        for pair in map(Pair.parse, builtin_models()):
            examples = ParallelText((data / "tatoeba" / f"{pair}.tsv",), pair)
            split = split_examples(examples, pair, seed=0)
            self._trained[str(pair)] = {sentence_place(source, 0) for source, _ in split.train}
            self._tatoeba += (source for source, _ in split.train + split.validation + split.test)
        self._prose = _prose(data)
        blimp = _lines(data / "blimp" / "sentential_negation_npi_licensor_present.jsonl")
        self._templates = [json.loads(line)["sentence_good"] for line in blimp[:_TEMPLATES]]

    def sets(self, pair: str) -> dict[str, list[str]]:
        """A pair with no built-in model gets the sentences of en-ja, and the long ones as well."""
        short = [text for text in self._prose if len(text.split()) <= _SHORT_WORDS]
        sets = {
            SHORT: self._tatoeba + short,
            WRITTEN: _lines(Path(__file__).with_name("model-written-sentences.txt")),
            TEMPLATES: self._templates,
        }
        if pair not in self._trained:
            sets[LONG] = [text for text in self._prose if len(text.split()) > _SHORT_WORDS]
        trained = self._trained.get(pair, self._trained["en-ja"])
        return {name: _unseen(sentences, trained) for name, sentences in sets.items()}


def _unseen(sentences: list[str], trained: set[float]) -> list[str]:
    """Sentences are the same if the split takes them for the same, and each is kept once."""
    distinct = {sentence_place(text, 0): text for text in sentences if _HAS_ITEM.search(text)}
    return [text for place, text in distinct.items() if place not in trained]


def _prose(data: Path) -> list[str]:
    stories = [
        english.join_words(sentence.words)[0].replace("`` ", '"').replace("''", '"')
        for part in ("train", "dev", "test")
        for sentence in english.read(data / "cd-sco" / f"{part}.txt")
    ]
    news = _lines(data / "ntrex" / "newstest2019-src.eng.txt")
    return stories + news + _lines(data / "wmt22" / "generaltest2022.en-de.src.en")


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").strip().split("\n")
