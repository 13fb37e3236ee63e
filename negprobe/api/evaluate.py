"""How well a model translates: BLEU, chrF and perplexity."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from negprobe.analysis.quality import TOKENIZERS, Quality, score_translations
from negprobe.errors import NegprobeError, describe_counts, unknown, warn
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.protocols import Progress, Scoring, Translator, silent
from negprobe.reading.inputs import Sentences, is_users_file, read_parallel
from negprobe.reading.limits import SentenceSpool
from negprobe.reading.parallel import Example, examples_of, parallel_text
from negprobe.reading.text import cleaned_translations
from negprobe.reading.tokenised import JOINED, detokenised, join_subwords
from negprobe.runs.sampling import draw_up_to
from negprobe.screening import Screen, screened
from negprobe.signature import answers_hash, make_signature, model_settings
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelKeywords, ModelOptions, require_positive


@dataclass(frozen=True)
class Evaluation(Quality):
    perplexity: float | None
    """Of the references, for each of the model's tokens. None if the translator can't score."""
    perplexity_lines: int
    statuses: dict[str, int]
    signature: str
    usage: dict[str, int] | None = None
    """The requests that an endpoint answered, and their tokens."""


def evaluate(
    source: Sentences | None = None,
    reference: Sentences | None = None,
    *,
    pair: str,
    table: str | os.PathLike[str] | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    tokenize: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **model: Unpack[ModelKeywords],
) -> Evaluation:
    """Translate `source` and score the result against `reference`.

    Each is a list or a `Path`. `table` is a table or a bilingual file, in their place. With none
    of them, a model that `negprobe train` made is scored on its validation set.
    """
    languages, options = Pair.parse(pair), ModelOptions(**model, encoding=encoding)
    require_positive("--limit", limit)
    if tokenize and tokenize not in TOKENIZERS:
        raise unknown("tokenizer", tokenize, TOKENIZERS)
    pairs = _read_pairs(source, reference, table, languages, columns, options)
    examples = _drawn(pairs, limit, seed) if limit else list(pairs)
    texts = [example.source for example in examples]
    with open_translator(languages, options, texts) as translator:
        perplexity, scored = _perplexity(examples, translator.backend, progress)
        output = cleaned_translations(translator.translate_all(texts, progress))
    translations = screened(output, Screen(languages))
    statuses = dict(Counter(str(translations[text].status) for text in texts).most_common())
    if statuses.get("too_long"):
        warn(f"sources that are too long count as empty translations ({describe_counts(statuses)})")
    quality = score_translations(
        [translations[text].text for text in texts],
        [join_subwords(example.target) for example in examples],
        languages.target,
        tokenize,
    )
    draw = {"limit": limit, "seed": seed} if limit else {}
    answers = (
        None
        if translator.is_identified
        else answers_hash(translations[text].text for text in texts)
    )
    signature = make_signature(
        model_settings(languages, translator.info) | {"answers": answers} | draw
    )
    return Evaluation(
        **vars(quality),
        perplexity=perplexity,
        perplexity_lines=scored,
        statuses=statuses,
        signature=signature,
        usage=translator.usage,
    )


def _read_pairs(
    source: Sentences | None,
    reference: Sentences | None,
    table: str | os.PathLike[str] | None,
    pair: Pair,
    columns: str | None,
    options: ModelOptions,
) -> Iterable[Example]:
    """Read the text, and refuse every argument that would have no effect on it."""
    if table is not None and (source is not None or reference is not None):
        raise NegprobeError(
            "a table (--input) holds both sides; drop it, or drop --source and --reference"
        )
    if (source is None) != (reference is None):
        raise NegprobeError("--source and --reference go together; give both, or --input alone")
    if columns and table is None:
        raise NegprobeError("--columns describes a table; give one with --input, or drop it")
    file = None if table is None else Path(table)
    has_files = any(map(is_users_file, [file, source, reference]))
    has_translated_files = any(map(is_users_file, [options.sources, options.translations]))
    if options.encoding and not (has_files or has_translated_files):
        raise NegprobeError("--encoding describes your own files, and none is given; drop it")
    # Test sets and a model's validation set are always in UTF-8.
    encoding, detokenise = options.encoding if has_files else None, not options.takes_tokens
    if source is None or reference is None:
        file = file or _validation_set(options)
        return parallel_text(file, [], pair, columns, encoding, detokenise)
    if isinstance(source, os.PathLike) and isinstance(reference, os.PathLike):
        files = [Path(source), Path(reference)]
        return parallel_text(None, files, pair, None, encoding, detokenise)
    sources, references = read_parallel(source, [reference], pair, encoding, roles=["reference"])
    lines: Iterable[tuple[str, str]] = zip(sources.sentences, references.sentences, strict=True)
    if detokenise:
        joined = detokenised(sources.sentences, pair.source, JOINED)
        lines = zip(joined, map(join_subwords, references.sentences), strict=True)
    return examples_of(lines, "the input")


def _drawn(pairs: Iterable[Example], limit: int, seed: int) -> list[Example]:
    """The pairs wait on disk, since a corpus may not fit in memory. Neither side has a tab."""
    lines = SentenceSpool(map("\t".join, pairs))
    return [Example(*lines[place].split("\t")) for place in draw_up_to(limit, len(lines), seed)]


def _validation_set(options: ModelOptions) -> Path:
    file = user_path(str(options.model)) / "training" / "validation.tsv"
    if not file.is_file():
        raise NegprobeError("there is no text to score; give --input, or --source and --reference")
    return file


def _perplexity(
    examples: Sequence[Example], translator: Translator, progress: Progress
) -> tuple[float | None, int]:
    if not isinstance(translator, Scoring):
        return None, 0
    progress("Scoring", 0, 1)
    sources, targets = zip(*examples, strict=True)
    scored = [score for score in translator.score(sources, targets) if score]
    if not scored:
        return None, 0
    tokens = sum(score.tokens for score in scored)
    loss = -math.fsum(score.log_probability for score in scored) / tokens
    return math.exp(loss), len(scored)
