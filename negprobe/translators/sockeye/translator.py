"""A Sockeye model behind the translator interface, in one long-lived `sockeye.translate`."""

import json
import math
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from negprobe import defaults
from negprobe.errors import NegprobeError, warn
from negprobe.files import remembered_hash, text_hash
from negprobe.languages import Pair
from negprobe.protocols import Likelihood, ModelInfo, ModelSpec, Status, Translation
from negprobe.translators.model_files import setup_hash, training_facts
from negprobe.translators.processes import Child, Program
from negprobe.translators.sockeye.environment import VERSIONS, choose_environment
from negprobe.translators.sockeye.model import WEIGHTS, SockeyeFolder
from negprobe.translators.sockeye.segmentation import (
    FORMS,
    Preprocessing,
    apparent_kind,
    load_segmenter,
)

BATCH_SIZE = 32

_SORTED_TOGETHER = 512
_UNKNOWN = "<unk>"
_SYMBOLS = {"<pad>", "<s>", "</s>"}
_RECORD = re.compile('{"')
_SCORE = re.compile(r"(-?\d+\.\d+|-inf|nan)\s*$")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’」』）)]*$")


class _Search(NamedTuple):
    beam: int
    n_best: int
    batch_size: int


class SockeyeTranslator:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._model = model = SockeyeFolder.read(spec.folder, spec.name)
        self._batch_size = spec.batch_size or BATCH_SIZE
        self._timeout = spec.timeout or defaults.TIMEOUT
        self._environment = choose_environment(model.generation, spec.sockeye_python)
        self._child: Child | None = None
        self._search: _Search | None = None
        if spec.sockeye_python is None and not model.version.startswith(("2.3.", "3.0.", "3.1.")):
            raise NegprobeError(
                f"the model {spec.name!r} is from Sockeye {model.version}, which Sockeye "
                f"{VERSIONS[model.generation]} can't read; give --sockeye-python its environment"
            )
        self._prefix = prefix_tokens(spec, model)
        pair = Pair.parse(spec.pair)
        source, target = choose_preprocessing(spec, model)
        self._source = load_segmenter(source, pair.source, spec.folder, model.source_vocabulary)
        self._target = load_segmenter(target, pair.target, spec.folder, model.target_vocabulary)
        signed = dict.fromkeys(side.signature(spec.folder) for side in [source, target])
        self.info = ModelInfo(
            name=spec.name,
            weights=remembered_hash([spec.folder / WEIGHTS]),
            backend="sockeye",
            precision="float32",
            beam=spec.beam,
            prefix=spec.prefix or None,
            usual_words=training_facts(spec.folder, spec.name).get("usual_words"),
            preprocess=",".join(signed),
            engine=f"{spec.sockeye_python or VERSIONS[model.generation]}, {spec.device}",
            # The segmentation models may lie outside the folder.
            tokenizer=text_hash(repr([setup_hash(spec.folder), *signed])),
        )

    def review(self, sentences: Sequence[str]) -> None:
        tokens = (token for sentence in sentences for token in self._source.split(sentence))
        self._require_known(tokens, self._model.source_vocabulary, "input", "--preprocess")

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return [best for best, *_ in self.n_best(sentences, 1)]

    def n_best(self, sentences: Sequence[str], count: int) -> list[list[Translation]]:
        """A list that is longer than the beam comes from a search as wide as the list."""
        sources = [self._tokens(sentence) for sentence in sentences]
        results = [[Translation("", "too_long")] for _ in sources]
        fitting = [i for i, tokens in enumerate(sources) if len(tokens) <= self._model.max_source]
        if not fitting:
            return results
        fitting.sort(key=lambda i: -len(sources[i]))
        # A wider search takes fewer sentences at once, and so no more memory.
        beam = max(self._spec.beam, count)
        search = _Search(beam, count, max(1, self._batch_size * self._spec.beam // beam))
        # Sockeye translates nothing until it has read a whole chunk.
        padding = -len(fitting) % search.batch_size
        child = self._running(search)
        child.send([*(" ".join(sources[i]) for i in fitting), *[""] * padding])
        for i in fitting:
            results[i] = [self._translation(one, len(sources[i])) for one in _answers(child)]
        for _ in range(padding):
            _answers(child)
        return results

    def stream(self, sentences: Sequence[str]) -> Iterator[dict[str, Translation]]:
        # Whole batches, since Sockeye fills a short one up and translates the filling too.
        size = math.ceil(_SORTED_TOGETHER / self._batch_size) * self._batch_size
        for start in range(0, len(sentences), size):
            chunk = sentences[start : start + size]
            yield dict(zip(chunk, self.translate(chunk), strict=True))

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Likelihood | None]:
        model = self._model
        sides = [list(map(self._tokens, sources)), list(map(self._target.split, targets))]
        tokens = (token for target in sides[1] for token in target)
        self._require_known(tokens, model.target_vocabulary, "reference", "--target-preprocess")
        # sockeye.score would silently cut what is too long.
        fitting = [
            i
            for i, (source, target) in enumerate(zip(*sides, strict=True))
            if 0 < len(source) <= model.max_source and 0 < len(target) <= model.max_target
        ]
        results: list[Likelihood | None] = [None] * len(sources)
        if fitting:
            scores = self._score([[side[i] for i in fitting] for side in sides])
            for i, score in zip(fitting, scores, strict=True):
                results[i] = Likelihood(score, len(sides[1][i]) + 1)
        return results

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def _tokens(self, sentence: str) -> list[str]:
        tokens = self._source.split(sentence)
        # Written out in a sentence, Sockeye's own symbols would act as such.
        return self._prefix + [_UNKNOWN if token in _SYMBOLS else token for token in tokens]

    def _translation(self, answer: tuple[str, float], source_tokens: int) -> Translation:
        tokens, score = answer[0].split(), answer[1]
        text = self._target.join(tokens)
        status: Status = "ok"
        # Sockeye ends an output by force at its limit and doesn't say so.
        if self._model.reaches_limit(source_tokens, len(tokens)) and not _SENTENCE_END.search(text):
            status = "truncated"
        elif not any(token != _UNKNOWN and any(map(str.isalnum, token)) for token in tokens):
            status = "empty"
        return Translation(text, status, score if math.isfinite(score) else None)

    def _running(self, search: _Search) -> Child:
        if self._child is None or search != self._search:
            self.close()
            beam, count, batch = map(str, search)
            flags = ["--models", str(self._spec.folder), "--beam-size", beam, "--nbest-size", count]
            flags += ["--batch-size", batch, "--chunk-size", batch]
            program = self._tool("sockeye.translate", [*flags, "--output-type", "json"])
            self._child, self._search = Child(program, self._timeout), search
        return self._child

    def _score(self, sides: Sequence[Sequence[Sequence[str]]]) -> list[float]:
        self.close()  # so that only one copy of the model is in memory
        with tempfile.TemporaryDirectory() as scratch:
            flags = ["--model", str(self._spec.folder), "--batch-size", str(self._batch_size)]
            # Its default is a negative log-probability divided by the length.
            flags += ["--score-type", "logprob", "--length-penalty-alpha", "0"]
            # Each batch is padded to this length.
            flags += ["--max-seq-len", ":".join(str(max(map(len, side))) for side in sides)]
            for name, side in zip(["source", "target"], sides, strict=True):
                file = Path(scratch, name)
                text = "".join(" ".join(line) + "\n" for line in side)
                file.write_text(text, encoding="utf-8", newline="\n")
                flags += [f"--{name}", str(file)]
            with Child(self._tool("sockeye.score", flags), self._timeout) as child:
                return [float(_receive(child, _SCORE)) for _ in sides[0]]

    def _tool(self, module: str, flags: list[str]) -> Program:
        shared = ["--dtype", "float32", *self._device_flags]
        return self._environment.program(["-m", module, *flags, *shared])

    @cached_property
    def _device_flags(self) -> list[str]:
        """Sockeye is installed only now, so that a mistake in the input costs no installation."""
        self._environment.prepare()
        return self._environment.device_flags(self._spec.device)

    def _require_known(
        self, tokens: Iterable[str], vocabulary: Collection[str], text: str, flag: str
    ) -> None:
        counts = Counter(tokens)
        missing = Counter({token: n for token, n in counts.items() if token not in vocabulary})
        share = missing.total() / max(1, counts.total())
        message = (
            f"{share:.0%} of the {text}'s tokens are unknown to the model {self.info.name!r}, "
            f"such as {', '.join(repr(token[:20]) for token, _ in missing.most_common(3))}; "
            f"check the language and {flag} (it is {self.info.preprocess}, and the vocabulary "
            f"looks like {FORMS[apparent_kind(vocabulary)]})"
        )
        if share > 0.5:
            raise NegprobeError(message)
        if share > 0.1:
            warn(message)


def _receive(child: Child, form: re.Pattern[str]) -> str:
    """Read the next line of that form. A library in the user's environment may print others."""
    while not form.match(line := child.receive()):
        pass
    return line


def _answers(child: Child) -> list[tuple[str, float]]:
    record = json.loads(_receive(child, _RECORD))
    if "translations" not in record:
        return [(record["translation"], record["score"])]
    # Sockeye 3 has a score for each target factor, and Sockeye 2 has one.
    scores = (score[0] if isinstance(score, list) else score for score in record["scores"])
    return list(zip(record["translations"], scores, strict=True))


def prefix_tokens(spec: ModelSpec, model: SockeyeFolder) -> list[str]:
    tokens = (spec.prefix or "").split()
    if not model.source_vocabulary.issuperset(tokens):
        raise NegprobeError(f"the model {spec.name!r} has no token {spec.prefix}; see --prefix")
    return tokens


def _recorded(spec: ModelSpec, key: str) -> Preprocessing | None:
    if not (value := training_facts(spec.folder, spec.name).get(key)):
        return None
    recorded = Preprocessing.parse(value)
    path = str(spec.folder.absolute() / recorded.argument)
    return replace(recorded, argument=path) if recorded.has_file else recorded


def choose_preprocessing(
    spec: ModelSpec, model: SockeyeFolder
) -> tuple[Preprocessing, Preprocessing]:
    """Give each side's preprocessing, as the user names it or as `negprobe train` recorded it."""
    apparent = apparent_kind(model.source_vocabulary)
    if spec.preprocess:
        source = Preprocessing.parse(spec.preprocess)
    elif recorded := _recorded(spec, "preprocess"):
        source = recorded
    elif apparent == "words":
        source = Preprocessing("words")
        warn(f"{spec.name} is given plain words; if its training text was not, name --preprocess")
    else:
        raise NegprobeError(
            f"the Sockeye model {spec.name!r} doesn't record how its text was split into tokens; "
            f"name that with --preprocess (the vocabulary looks like {FORMS[apparent]})"
        )
    if spec.target_preprocess:
        target = Preprocessing.parse(spec.target_preprocess)
    else:
        target = _recorded(spec, "target_preprocess") or source
    for flag, named, kind in [
        ("--preprocess", source, apparent),
        ("--target-preprocess", target, apparent_kind(model.target_vocabulary)),
    ]:
        # Subword vocabularies know most letters and common words, so few tokens would be unknown.
        if (spec.preprocess or spec.target_preprocess) and named.kind != kind:
            warn(f"{flag} is {named.kind}, but {spec.name}'s vocabulary looks like {FORMS[kind]}")
    return source, target
