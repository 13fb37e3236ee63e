"""Finding dropped and added negation in any system's output, with no perturbation."""

import os
from dataclasses import asdict, dataclass
from itertools import repeat
from pathlib import Path

import pandas as pd

from negprobe.analysis.quality import score_translations
from negprobe.analysis.verdicts import Side, verdict_by_counting
from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair, has_words
from negprobe.plugins import detect_all, load_detector
from negprobe.protocols import Detection, Detector, Judge
from negprobe.reading.inputs import Corpus, Sentences, read_parallel
from negprobe.reading.parallel import parallel_text
from negprobe.reading.text import cleaned, empty
from negprobe.reading.tokenised import detokenised
from negprobe.screening import Screen, is_source_in_another_language


@dataclass(frozen=True, eq=False)
class Audit:
    lines: pd.DataFrame
    """One row a line: its number, verdict, both counts, both lists of cues and both texts."""
    quality: pd.DataFrame | None
    """chrF and BLEU of the lines with a negated source and of the others, given a reference."""

    @property
    def suspects(self) -> pd.DataFrame:
        """The dropped and added lines, worst first.

        A changed polarity comes before a changed count, then a drop before an addition, then the
        larger difference, then the shorter source, which leaves less room for rephrasing.
        """
        lines = self.lines[self.lines.verdict.isin(["dropped", "added"])]
        keys = pd.DataFrame(
            {
                "same_polarity": (lines.source_count > 0) & (lines.translation_count > 0),
                "added": lines.verdict == "added",
                "difference": -(lines.source_count - lines.translation_count).abs(),
                "length": lines.source.str.len(),
            }
        )
        return lines.loc[keys.sort_values(list(keys.columns)).index]


def audit(
    source: Sentences | None = None,
    translation: Sentences | None = None,
    *,
    pair: str,
    table: str | os.PathLike[str] | None = None,
    columns: str | None = None,
    reference: Sentences | None = None,
    detector: str | Detector = "default",
    judge: Judge | None = None,
    encoding: str | None = None,
) -> Audit:
    """Compare the negations of each source line and its translation.

    Each text is a list, a DataFrame or the `Path` of a file; the source and the reference may also
    name a sacreBLEU test set. `table` is a table or a bilingual file that holds both the source
    and the translation, in the `columns` named. `detector` reads the side that is not English, or
    the translation if neither is. `judge` gives the verdicts in place of counting cues.
    Texts that are swapped or out of step are refused.
    """
    languages = Pair.parse(pair)
    into_english = languages.target == "en"
    read_source = load_detector(detector if into_english else "default", languages.source)
    read_target = load_detector("default" if into_english else detector, languages.target)
    texts = _read_texts(source, translation, reference, table, columns, languages, encoding)
    source_texts, target_texts = texts.source.tolist(), texts.translation.tolist()
    if is_source_in_another_language(source_texts, languages):
        raise NegprobeError(
            f"most of the source is not in {languages.source!r}; check the files and --pair"
        )
    before = list(detect_all(read_source, source_texts))
    after = list(detect_all(read_target, target_texts))
    pairs = list(zip(source_texts, target_texts, strict=True))
    sources = map(Side, source_texts, repeat(languages.source), before)
    targets = map(Side, target_texts, repeat(languages.target), after)
    verdicts = judge.judge(pairs) if judge else list(map(verdict_by_counting, sources, targets))
    if len(verdicts) != len(pairs):
        raise NegprobeError(f"the judge gave {len(verdicts)} verdicts for {len(pairs)} lines")
    statuses = Screen(languages).statuses(pairs)
    lines = pd.DataFrame(
        {
            "line": texts.line.tolist(),
            "verdict": [
                verdict if status == "ok" else "unusable"
                for verdict, status in zip(verdicts, statuses, strict=True)
            ],
            "source_count": [detection.count for detection in before],
            "translation_count": [detection.count for detection in after],
            "source_cues": list(map(_cue_texts, before)),
            "translation_cues": list(map(_cue_texts, after)),
            "source": source_texts,
            "translation": target_texts,
        }
    )
    if blank := int((lines.source.map(has_words) & ~lines.translation.map(has_words)).sum()):
        warn(f"{blank:,} lines have an empty translation; their negations are called dropped")
    if unusable := sum(status != "ok" for status in statuses):
        warn(f"{unusable:,} lines are no translation, such as an error message, a copy or a loop")
    if reference is None:
        return Audit(lines, None)
    return Audit(lines, _quality(lines.assign(reference=texts.reference), languages.target))


def _read_texts(
    source: Sentences | None,
    translation: Sentences | None,
    reference: Sentences | None,
    table: str | os.PathLike[str] | None,
    columns: str | None,
    pair: Pair,
    encoding: str | None,
) -> pd.DataFrame:
    """Give the columns `line`, `source`, `translation` and perhaps `reference`, all cleaned."""
    given: list[Sentences | Corpus] = [text for text in [source, translation] if text is not None]
    if len(given) != (2 if table is None else 0):
        raise NegprobeError("give --source and --translation, or else --input with both in it")
    if columns and table is None:
        raise NegprobeError("--columns describes a table; give one with --input, or drop it")
    counted = None
    if table is not None:
        text = parallel_text(Path(table), [], pair, columns, encoding)
        given = list(text.files)
        if len(text.files) == 1:
            sources, translations, counted = text.system_output()
            if not any(map(str.strip, sources)):
                raise empty(text.name)
            given = [
                Corpus(f"the source in {text.name}", sources),
                Corpus(f"the translation in {text.name}", translations),
            ]
    if reference is not None:
        given.append(reference)
    sides = read_parallel(given[0], given[1:], pair, encoding)
    if reference is not None and not any(map(str.strip, sides[-1].sentences)):
        raise empty(sides[-1].name)
    texts = pd.DataFrame({"line": range(1, len(sides[0].sentences) + 1)})
    for name, side in zip(["source", "translation", "reference"], sides, strict=False):
        language = pair.source if name == "source" else pair.target
        texts[name] = list(map(cleaned, detokenised(side.sentences, language)))
    return texts if counted is None else texts.iloc[counted].reset_index(drop=True)


def _cue_texts(detection: Detection) -> list[str]:
    return [cue.text for cue in detection.cues if cue.kind != "idiom"]


def _quality(lines: pd.DataFrame, language: str) -> pd.DataFrame:
    """Compare as Hossain et al. (2020) did. A group with no line has no row."""
    negated = lines.source_count > 0
    return pd.DataFrame(
        {
            "sentences": name,
            **asdict(score_translations(list(part.translation), list(part.reference), language)),
        }
        for name, part in [("negated", lines[negated]), ("other", lines[~negated])]
        if len(part)
    )
