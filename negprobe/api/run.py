"""`run`, from sentences to rates, and `perturb`, its first stage on its own."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack, cast

import pandas as pd

from negprobe.analysis.metrics import SCOPED_TARGET
from negprobe.api.results import Run
from negprobe.api.translate import source_text
from negprobe.errors import NegprobeError, recording_warnings, warn
from negprobe.languages import Pair, language_code
from negprobe.plugins import DetectorChoice, load_detector, plugin_name
from negprobe.protocols import Detector, Progress, silent
from negprobe.reading.inputs import Sentences, read_corpus
from negprobe.reporting.floor import run_warning
from negprobe.reporting.run_judge import judge_warnings
from negprobe.runs.design import Perturbations, make_design
from negprobe.runs.labels import clean_label
from negprobe.runs.noise import measure_noise
from negprobe.runs.polarity import JudgeChoice, choose_detector, open_reader
from negprobe.runs.rows import RowMaker, count_rows
from negprobe.runs.sampling import require_margin
from negprobe.runs.settings import RunSettings, design_settings, translator_settings
from negprobe.runs.spool import RowStore
from negprobe.runs.variants import VARIANT_COLUMNS, make_probes
from negprobe.signature import make_signature
from negprobe.translators.loading import open_translator, require_pair
from negprobe.translators.options import ModelKeywords, ModelOptions
from negprobe.translators.repeating import may_vary

if TYPE_CHECKING:
    from negprobe.runs.scoping import Scoping

Scope = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_ANSWERS = ["original_translation", "translation"]


def run(
    sentences: Sentences | None = None,
    *,
    perturb: Perturbations | None = None,
    pair: str,
    recipe: str | None = None,
    detector: DetectorChoice | None = None,
    judge: JudgeChoice = "auto",
    cues: str | None = None,
    npi: str | Iterable[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    margin: float | None = None,
    scope: Scope | None = None,
    column: str | None = None,
    encoding: str | None = None,
    split_sentences: bool = False,
    label: str | None = None,
    progress: Progress = silent,
    **model: Unpack[ModelKeywords],
) -> Run:
    """Perturb the negation in `sentences`, translate, and compare the translations.

    `sentences` is a list, the `Path` of a file, or None for the built-in sample. The other
    arguments are the flags of `negprobe run`, with `model=`, `beam=` and the rest of those that
    choose the translator among them. `model` may also be a function or a `Translator`.
    """
    languages = Pair.parse(pair)
    options = ModelOptions(**model, encoding=encoding)
    require_pair(languages, options)
    design = make_design(
        perturb,
        languages.source,
        cues=cues,
        npi=npi,
        limit=limit,
        seed=seed,
        recipe=recipe,
        scoped=bool(scope) and languages.target == SCOPED_TARGET,
    )
    require_margin(margin)
    label = clean_label(label)
    choice = choose_detector(design, languages, detector, judge)
    options = replace(options, has_judge=choice is None and judge != "rules")
    loaded = None if choice is None else load_detector(choice, languages.target)
    scoping = _scoping(scope, languages, loaded, options) if scope else None
    chosen = design_settings(design, None if choice is None else plugin_name(choice), loaded)

    with recording_warnings() as warnings, ExitStack() as stack:
        corpus = source_text(sentences, languages, options, column, encoding, split_sentences)
        probes = make_probes(corpus.sentences, design, spans=bool(scoping))
        reader = stack.enter_context(open_reader(loaded, judge, languages, options, progress))
        definitions = design.definitions.limited_to(reader.reading)
        with open_translator(languages, options, probes.originals()) as translator:
            extend = scoping.extend if scoping else None
            maker = RowMaker(translator, reader, languages, definitions, progress, extend)
            rows = RowStore(maker.rows(probes.variants, margin, design.seed))
            counts = count_rows(rows, probes.counts)
            has_floor = may_vary(translator) and "unusable" not in counts
            repeats = maker.repeats(rows, design.seed) if has_floor else None
        if margin is not None:
            counts["variants"] = len(probes.variants)
        if options.dtype != "float32":
            counts["noise"] = measure_noise(rows, languages, options, reader, progress)

    chosen |= reader.settings
    chosen |= {
        "label": label,
        "input": corpus.name,
        "scope": scoping.name if scoping else None,
        "split_sentences": split_sentences or None,
        "margin": margin and float(margin),
    }
    answers = (text for part in rows.parts(_ANSWERS) for name in _ANSWERS for text in part[name])
    chosen |= translator_settings(translator, languages, options, answers)
    settings = cast(RunSettings, chosen)
    result = Run(rows, settings, counts, make_signature(settings), (), definitions, repeats)
    with recording_warnings() as caveats:
        if result.is_noisy:
            warn(run_warning(result))
        for message in judge_warnings(result):
            warn(message)
    return replace(result, warnings=(*warnings, *caveats))


def perturb(
    sentences: Sentences | None = None,
    *,
    perturb: Perturbations | None = None,
    lang: str | None = None,
    pair: str | None = None,
    recipe: str | None = None,
    cues: str | None = None,
    npi: str | Iterable[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    column: str | None = None,
    encoding: str | None = None,
    split_sentences: bool = False,
    keep_tokens: bool = False,
) -> pd.DataFrame:
    """The variants that `run` would translate. `attrs["counts"]` says what was skipped.

    `lang` is by default the source of `pair`, or else English. `pair` also says which text of a
    test set is meant.
    """
    languages = Pair.parse(pair) if pair else None
    language = languages.source if languages else language_code(lang or "en")
    if lang and language_code(lang) != language:
        raise NegprobeError(f"--lang {lang} is not the source of --pair {pair}; give one of them")
    design = make_design(
        perturb, language, cues=cues, npi=npi, limit=limit, seed=seed, recipe=recipe
    )
    corpus = read_corpus(
        sentences,
        language,
        column,
        encoding,
        pair=languages,
        split=split_sentences,
        detokenise=not keep_tokens,
    )
    probes = make_probes(corpus.sentences, design)
    variants = probes.variants.read(list(VARIANT_COLUMNS))
    variants.attrs["counts"] = probes.counts
    return variants


def _scoping(
    scope: Scope, pair: Pair, detector: Detector | None, options: ModelOptions
) -> "Scoping":
    from negprobe.runs.scoping import load_scoping

    return load_scoping(scope, pair, detector, options.local_device)
