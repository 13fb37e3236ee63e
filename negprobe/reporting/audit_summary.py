"""An audit in words and tables: its verdict, its rates, their differences and its worst lines."""

from negprobe.audits.lines import FAILURES, SIDES, VERDICTS, Row
from negprobe.audits.record import AuditRecord
from negprobe.judging.lines import ERRORS
from negprobe.reporting.audit_cues import UNMATCHED_MEANING, cue_tables
from negprobe.reporting.tables import Record, Table, points

RATE_MEANING = (
    "The error rate is the share of the lines with a letter or digit in their source that the "
    "judge calls dropped, added or reversed, or whose translation is empty or unusable. Lower is "
    "better."
)
VERDICT_MEANINGS = {
    "dropped": "the translation lacks a negation of the source",
    "added": "the translation has a negation that the source lacks",
    "reversed": "the counts of negations agree, and the meaning doesn't",
    "unusable": "the translation is empty, an error message, a copy or a loop",
    "unsure": "the judge could not decide",
    "rephrased": "the counts of negations differ, and the meaning doesn't",
    "kept": "the translation has the source's negations",
    "none": "neither side has a negation that matters",
}
_ALWAYS_COUNTED = ("kept", "dropped", "added", "none")


def title(audit: AuditRecord) -> str:
    systems = audit.systems[0] if len(audit.systems) == 1 else f"{len(audit.systems)} systems"
    return f"Negation in {systems}, {audit.pair}"


def verdict(audit: AuditRecord) -> str:
    best, *others = audit.rates.to_dict("records")
    if not best["n"]:
        return "No source line has a letter or digit, so there is no error rate."
    if others:
        worst = others[-1]
        return (
            f"Error rates on the same {best['n']:,} lines go from {best['rate']:.1%} "
            f"({best['system']}) to {worst['rate']:.1%} ({worst['system']}). {_reality(audit)}"
        )
    kinds = ", ".join(f"{best[name]:,} {name}" for name in FAILURES if best[name])
    return (
        f"Error rate: {best['rate']:.1%} (95% interval {_interval(best)}). "
        f"Flagged: {best['errors']:,} of {best['n']:,} lines{f' ({kinds})' if kinds else ''}."
    )


def _reality(audit: AuditRecord) -> str:
    real, tested = int(audit.differences.is_real.sum()), len(audit.differences)
    if tested == 1:
        return f"The difference {'is real' if real else 'may be chance'}."
    if not real:
        return "Every difference may be chance."
    return f"Of the {tested} differences, {real} {'is' if real == 1 else 'are'} real."


def negated_lines(audit: AuditRecord) -> list[str]:
    """Give a lone system's rate on the negated sources. Several systems have a column for it."""
    rate, *others = audit.rates.to_dict("records")
    if others or not rate["negated_n"]:
        return []
    return [
        f"On the {rate['negated_n']:,} lines whose source is negated, the rate is "
        f"{rate['negated_rate']:.1%} ({_interval(rate, 'negated_')})."
    ]


def tables(audit: AuditRecord) -> list[Table]:
    """Give the tables that compare systems, if there are several, and that of a reference."""
    compared = [_ranking(audit), _differences(audit)] if len(audit.differences) else []
    return [*compared, *_quality(audit)]


def _ranking(audit: AuditRecord) -> Table:
    lines, negated = audit.rates.n.iloc[0], audit.rates.negated_n.iloc[0]

    def cells(rate: Record) -> tuple[str, ...]:
        names = str(rate["rank"]), rate["system"]
        share = [f"{rate['negated_rate']:.1%}"] if negated else []
        return *names, f"{rate['errors']:,}", f"{rate['rate']:.1%}", _interval(rate), *share

    header = ("rank", "system", "errors", "rate", "95% interval")
    heading = f"Error rates on {lines:,} lines (a rank is shared unless the difference is real)"
    more = [f"of {negated:,} negated"] if negated else []
    return Table(heading, audit.rates, (*header, *more), cells, 2)


def _differences(audit: AuditRecord) -> Table:
    def cells(gap: Record) -> tuple[str, ...]:
        direction = "really worse" if gap["difference"] > 0 else "really better"
        return (
            gap["system"],
            gap["against"],
            f"{gap['only_system']:,} / {gap['only_against']:,}",
            points(gap["difference"]),
            f"{points(gap['low'])} to {points(gap['high'])}",
            "< 0.001" if gap["p_adjusted"] < 0.001 else f"{gap['p_adjusted']:.3f}",
            direction if gap["is_real"] else "may be chance",
        )

    header = ("system", "against", "wrong alone", "points", "95% interval", "adjusted p", "verdict")
    return Table("Differences, in points of the error rate", audit.differences, header, cells, 2)


def _quality(audit: AuditRecord) -> list[Table]:
    if audit.quality is None:
        return []
    keys = ["system"] if len(audit.systems) > 1 else []

    def cells(row: Record) -> tuple[str, ...]:
        scores = f"{row['lines']:,}", f"{row['chrf']:.1f}", f"{row['bleu']:.1f}"
        return *(row[key] for key in keys), row["sentences"], *scores

    header = (*keys, "source", "lines", "chrF", "BLEU")
    heading = "Quality against the reference (higher is better)"
    return [Table(heading, audit.quality, header, cells, len(keys) + 1)]


def quality_signatures(audit: AuditRecord) -> list[str]:
    if audit.quality is None:
        return []
    first = audit.quality.iloc[0]
    return [f"chrF: {first.chrf_signature}", f"BLEU: {first.bleu_signature}"]


def gate_lines(audit: AuditRecord) -> list[str]:
    return [
        f"Gate {'passed' if gate.passed else 'FAILED'}: {gate.message}." for gate in audit.gates
    ]


def count_lines(audit: AuditRecord) -> list[str]:
    """Count each system's verdicts on all of its lines, and say which are in no rate."""
    found, step = [], len(audit.systems)
    total = len(audit.store.measures) // step
    for place, system in enumerate(audit.systems):
        counts = audit.store.measures.verdict.iloc[place::step].value_counts()
        names = dict.fromkeys([*_ALWAYS_COUNTED, *(name for name in VERDICTS if counts[name])])
        told = ", ".join(f"{counts[name]:,} {name}" for name in names)
        found.append(f"{f'{system}: ' if step > 1 else ''}{total:,} lines: {told}")
    return [*found, *blank_lines(audit), *filtered_lines(audit)]


def filtered_lines(audit: AuditRecord) -> list[str]:
    if not audit.filtered:
        return []
    path, kept, removed = audit.filtered
    return [f"Filtered corpus: {path} has {kept:,} pairs, and lacks {removed:,} doubtful ones"]


def blank_lines(audit: AuditRecord) -> list[str]:
    blank = len(audit.store.measures) // len(audit.systems) - audit.rates.n.iloc[0]
    if not blank:
        return []
    return [f"Lines in no rate, since their source has no letter or digit: {blank:,}"]


def worst_rows(audit: AuditRecord, count: int) -> list[Row]:
    return audit.store.take(audit.store.worst_first()[:count])


def evidence(row: Row) -> str:
    """Say what a row's verdict rests on, as in "score 0.97, 1 to 0 negations"."""
    facts = [f"score {row['score']:.2f}"]
    before, after = row["source_count"], row["translation_count"]
    if row["verdict"] in ERRORS and before is not None and after is not None:
        facts.append(f"{before} to {after} negations")
    return ", ".join(facts)


def row_lines(audit: AuditRecord, row: Row) -> list[str]:
    """Show both sides with their cues. A clause that is not the whole text is marked ⟦so⟧."""
    system = f" ({row['system']})" if len(audit.systems) > 1 else ""
    lines = [f"line {row['line']}: {row['verdict']}, {evidence(row)}{system}"]
    for side in SIDES:
        text, cues = row[side], row[f"{side}_cues"]
        start, end = row[f"{side}_clause"] or (0, len(text))
        if text[start:end].strip() != text.strip():
            text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
        listed = "" if cues is None else f"  [{', '.join(cues)}]"
        lines.append(f"  {' '.join(text.split())}{listed}")
    return lines


def plain_summary(audit: AuditRecord, worst: int = 3) -> str:
    parts = [
        [verdict(audit), *negated_lines(audit), *gate_lines(audit)],
        [RATE_MEANING, audit.flag_precision],
        *([table.as_text()] for table in tables(audit)),
        *([table.as_text(), UNMATCHED_MEANING] for table in cue_tables(audit)),
        *(row_lines(audit, row) for row in worst_rows(audit, worst)),
        [*count_lines(audit), *quality_signatures(audit), f"Signature: {audit.signature}"],
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in parts)


def _interval(rate: Record, prefix: str = "") -> str:
    return f"{rate[f'{prefix}low']:.1%} to {rate[f'{prefix}high']:.1%}"
