"""Has a model score each translation of each contrastive set."""

import math
from collections.abc import Sequence
from dataclasses import replace

from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair
from negprobe.protocols import Likelihood, Progress, Scoring, Translator
from negprobe.reading.contrastive.sets import ContrastSet, Scores
from negprobe.reading.text import cleaned, normalise
from negprobe.reading.tokenised import Join, detokeniser, join_subwords
from negprobe.translators.options import ModelOptions, is_for_tokens

_CHUNK = 128
# Sockeye starts a process and loads the model for each call.
_SOCKEYE_CHUNK = 4096

_SentencePair = tuple[str, str]


def spelt_for_model(
    sets: Sequence[ContrastSet], pair: Pair, options: ModelOptions
) -> tuple[list[ContrastSet], str | None]:
    """Return the sets as the model is to get them, and the sides whose tokens were joined up."""
    sources = [contrast_set.source for contrast_set in sets]
    targets = [target for contrast_set in sets for target in contrast_set.targets]
    natural_source, natural_target = (
        detokeniser(sources, pair.source),
        detokeniser(targets, pair.target),
    )
    join_source = _join_for(options.preprocess, options) or natural_source
    join_target = (
        _join_for(options.target_preprocess or options.preprocess, options) or natural_target
    )
    sides = {"source": (sources, join_source), "target": (targets, join_target)}
    joined = [side for side, (texts, join) in sides.items() if list(map(join, texts)) != texts]
    if joined:
        warn(
            f"the {' and '.join(joined)} text is tokenized and was joined up again, which may not "
            "restore it exactly; give natural text or, to give a model tokens, --keep-tokens"
        )

    def spell(text: str, join: Join, natural: Join, clean: Join) -> str:
        # Text is cleaned as in a run, unless that would change tokens such as &apos;t.
        return clean(join(text)) if join(text) == natural(text) else join(text)

    spelt = [
        replace(
            each,
            source=spell(each.source, join_source, natural_source, normalise),
            targets=tuple(
                spell(text, join_target, natural_target, cleaned) for text in each.targets
            ),
        )
        for each in sets
    ]
    return spelt, ",".join(joined) or None


def score_sets(
    sets: Sequence[ContrastSet], translator: Translator, by_length: bool, progress: Progress
) -> list[Scores]:
    """Return each set's log-probabilities, which are per token if `by_length`."""
    pairs = [(each.source, target) for each in sets for target in each.targets]
    likelihoods = likelihoods_of(sorted(dict.fromkeys(pairs), key=_size), translator, progress)
    by_pair = {
        pair: likelihood.log_probability / (likelihood.tokens if by_length else 1)
        for pair, likelihood in likelihoods.items()
        if likelihood is not None
    }
    scores: list[Scores] = []
    for contrast_set in sets:
        pairs = [(contrast_set.source, target) for target in contrast_set.targets]
        fits_model = all(pair in by_pair for pair in pairs)
        scores.append([by_pair[pair] for pair in pairs] if fits_model else None)
    return scores


def _join_for(preprocess: str | None, options: ModelOptions) -> Join | None:
    """Return how to spell a side for a model that takes tokens, or None if it takes plain text."""
    if options.keep_tokens:
        return str
    if preprocess is None:
        return str if options.takes_tokens else None
    if preprocess.startswith("bpe"):
        # The model splits the words again, by its own codes.
        return join_subwords
    return str if is_for_tokens(preprocess) else None


def likelihoods_of(
    pairs: Sequence[_SentencePair], translator: Translator, progress: Progress
) -> dict[_SentencePair, Likelihood | None]:
    name = translator.info.name
    if not isinstance(translator, Scoring):
        raise NegprobeError(
            f"the translator {name!r} can't score a given translation; "
            "give --model a Hugging Face or Sockeye model, or its scores with --scores"
        )
    largest_chunk = _SOCKEYE_CHUNK if translator.info.backend == "sockeye" else _CHUNK
    # The chunks are of even size, since Sockeye judges each by its share of unknown tokens.
    chunk_count = math.ceil(len(pairs) / largest_chunk)
    chunk_size = math.ceil(len(pairs) / chunk_count)
    likelihoods: dict[_SentencePair, Likelihood | None] = {}
    done, total = 0, sum(map(_size, pairs))
    progress("Scoring", done, total)
    for start in range(0, len(pairs), chunk_size):
        chunk = pairs[start : start + chunk_size]
        results = translator.score([source for source, _ in chunk], [target for _, target in chunk])
        if len(results) != len(chunk) or not all(map(_is_usable, results)):
            raise NegprobeError(
                f"the translator {name!r} gave scores that are missing or not finite; "
                "it must give a Likelihood, or None, for each translation"
            )
        likelihoods.update(zip(chunk, results, strict=True))
        done += sum(map(_size, chunk))
        progress("Scoring", done, total)
    return likelihoods


def _is_usable(result: object) -> bool:
    if isinstance(result, Likelihood):
        return math.isfinite(result.log_probability) and result.tokens > 0
    return result is None


def _size(pair: _SentencePair) -> int:
    return sum(map(len, pair))
