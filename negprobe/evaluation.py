"""How well a model translates: BLEU, chrF and perplexity."""

import heapq
import math
import os
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from negprobe.analysis.quality import TOKENIZERS, Quality, score_translations
from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import user_path
from negprobe.inputs import Sentences, read_aligned
from negprobe.languages import Pair
from negprobe.parallel import Example, examples_of, parallel_text
from negprobe.probing import describe_counts
from negprobe.progress import Progress, silent
from negprobe.protocols import Translator
from negprobe.reading.tokenised import JOINED, detokenised
from negprobe.signature import make_signature, model_settings
from negprobe.translators.abilities import Scoring
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelKeywords, ModelOptions, require_positive


@dataclass(frozen=True)
class Evaluation(Quality):
    perplexity: float | None
    """Of the references, for each of the model's tokens. None if the translator can't score."""
    perplexity_lines: int
    statuses: dict[str, int]
    signature: str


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

    Each is a list or a `Path`. `table` is a TSV of both. With none of them, a model that
    `negprobe train` made is scored on its validation set.
    """
    languages, options = Pair.parse(pair), ModelOptions(**model, encoding=encoding)
    require_positive("--limit", limit)
    if tokenize and tokenize not in TOKENIZERS:
        raise unknown("tokenizer", tokenize, TOKENIZERS)
    pairs: Iterable[Example]
    if table is None and source is None and reference is None:
        table = _validation_set(options)
    files = [Path(side) for side in [source, reference] if isinstance(side, os.PathLike)]
    if source is None or reference is None or len(files) == 2:
        file = Path(table) if table else None
        pairs = parallel_text(file, files, languages, columns, encoding, not options.takes_tokens)
    else:
        sources = read_aligned(source, languages.source, encoding)
        references = read_aligned(reference, languages.target, encoding, like=sources)
        lines = sources.sentences
        spelt = lines if options.takes_tokens else detokenised(lines, languages.source, JOINED)
        pairs = examples_of(zip(spelt, references.sentences, strict=True), "the input")
    rng = random.Random(seed)
    examples = heapq.nsmallest(limit, pairs, key=lambda _: rng.random()) if limit else list(pairs)
    texts = [example.source for example in examples]
    with open_translator(languages, options, texts) as translator:
        perplexity, scored = _perplexity(examples, translator.backend, progress)
        translations = translator.translate_all(texts, progress)
    statuses = dict(Counter(str(translations[text].status) for text in texts).most_common())
    if statuses.get("too_long"):
        warn(f"sources that are too long count as empty translations ({describe_counts(statuses)})")
    quality = score_translations(
        [translations[text].text for text in texts],
        [example.target for example in examples],
        languages.target,
        tokenize,
    )
    draw = {"limit": limit, "seed": seed} if limit else {}
    signature = make_signature(model_settings(languages, translator.info) | draw)
    return Evaluation(
        **vars(quality),
        perplexity=perplexity,
        perplexity_lines=scored,
        statuses=statuses,
        signature=signature,
    )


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
    scored = [one for one in translator.score(sources, targets) if one]
    if not scored:
        return None, 0
    loss = -math.fsum(one.log_probability for one in scored) / sum(one.tokens for one in scored)
    return math.exp(loss), len(scored)
