"""A model's score for each translation of each set."""

import math
from collections.abc import Sequence

from negprobe.errors import NegprobeError
from negprobe.protocols import Likelihood, Progress, Scoring, Translator
from negprobe.reading.contrastive.sets import ContrastSet, Scores

_CHUNK = 128
# Sockeye starts a process and loads the model for each call.
_SOCKEYE_CHUNK = 4096


def score_sets(
    sets: Sequence[ContrastSet], translator: Translator, by_length: bool, progress: Progress
) -> list[Scores]:
    """Log-probabilities, so that higher is better."""
    pairs = [(one.source, target) for one in sets for target in one.targets]
    likelihoods = _likelihoods(sorted(dict.fromkeys(pairs), key=_size), translator, progress)
    scores: list[Scores] = []
    for one in sets:
        found = [likelihoods[one.source, target] for target in one.targets]
        values = [
            each.log_probability / (each.tokens if by_length else 1) for each in found if each
        ]
        scores.append(values if len(values) == len(found) else None)
    return scores


def _likelihoods(
    pairs: Sequence[tuple[str, str]], translator: Translator, progress: Progress
) -> dict[tuple[str, str], Likelihood | None]:
    name = translator.info.name
    if not isinstance(translator, Scoring):
        raise NegprobeError(
            f"the translator {name!r} can't score a given translation; "
            "give --model a Hugging Face or Sockeye model, or its scores with --scores"
        )
    most = _SOCKEYE_CHUNK if translator.info.backend == "sockeye" else _CHUNK
    # Even chunks, since Sockeye judges each by its share of unknown tokens.
    size = math.ceil(len(pairs) / math.ceil(len(pairs) / most))
    found: dict[tuple[str, str], Likelihood | None] = {}
    done, total = 0, sum(map(_size, pairs))
    progress("Scoring", done, total)
    for start in range(0, len(pairs), size):
        chunk = pairs[start : start + size]
        results = translator.score([pair[0] for pair in chunk], [pair[1] for pair in chunk])
        if len(results) != len(chunk) or not all(map(_is_usable, results)):
            raise NegprobeError(
                f"the translator {name!r} gave scores that are missing or not finite; "
                "it must give a Likelihood, or None, for each translation"
            )
        found.update(zip(chunk, results, strict=True))
        done += sum(map(_size, chunk))
        progress("Scoring", done, total)
    return found


def _is_usable(result: object) -> bool:
    if isinstance(result, Likelihood):
        return math.isfinite(result.log_probability) and result.tokens > 0
    return result is None


def _size(pair: tuple[str, str]) -> int:
    return len(pair[0]) + len(pair[1])
