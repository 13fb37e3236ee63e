"""What a CI job shows of a check or a ranking: a Markdown summary, and JUnit's XML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from xml.etree import ElementTree

from negprobe.checks.gates import GateResult, gate_results
from negprobe.checks.ranking import RankingRecord
from negprobe.checks.record import CheckRecord
from negprobe.errors import escape_controls
from negprobe.reporting import check_causes, check_summary, floor, ranking_summary
from negprobe.reporting.tables import Table, markdown

_EXAMPLES = 5
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>|&~$#@]")


def check_markdown(check: CheckRecord) -> str:
    parts = [
        f"## Negation check: {md_text(check_summary.title(check))}",
        f"**{md_text(check_summary.verdict(check))}**",
        *map(md_text, [*check_summary.gate_lines(check), *floor.check_statements(check)]),
        *(f"Warning: {md_text(warning)}" for warning in check.warnings),
        check_summary.SCORE_MEANING,
        md_table(check_summary.error_table(check)),
        *(["### Weakest phenomena"] if check.weakest else []),
    ]
    for name in check.weakest:
        parts += [md_text(check_summary.weakness(check, name)), md_block(_examples(check, name, 1))]
    parts.append(md_table(check_summary.phenomenon_table(check)))
    parts += map(md_table, check_causes.cause_tables(check))
    if advice := check_causes.advice_lines(check):
        parts += [f"### {advice[0]}", md_block(advice[1:])]
    parts.append(md_block([*check_summary.count_lines(check), f"Signature: {check.signature}"]))
    return "\n\n".join(parts) + "\n"


def ranking_markdown(ranking: RankingRecord) -> str:
    parts = ["## Negation checks compared", *map(md_text, ranking_summary.gate_lines(ranking))]
    parts += [f"Warning: {md_text(warning)}" for warning in ranking.warnings]
    parts.append(md_table(ranking_summary.ranking_table(ranking)))
    parts += map(md_table, ranking_summary.difference_tables(ranking))
    parts += map(md_text, ranking_summary.floor_lines(ranking))
    for heading, examples in ranking_summary.change_lists(ranking, _EXAMPLES):
        parts += [f"### {md_text(heading)}", *map(md_block, examples)]
    return "\n\n".join(parts) + "\n"


def check_junit(check: CheckRecord) -> str:
    """The score and each phenomenon are test cases, which fail only where a gate does."""
    details = {"score": [check_summary.verdict(check), *_examples(check, None, _EXAMPLES)]}
    for name in check.phenomena:
        lines = [check_summary.weakness(check, name), *_examples(check, name, _EXAMPLES)]
        details.setdefault(name, lines)
    return _junit(f"negprobe check {check_summary.title(check)}", details, gate_results(check))


def ranking_junit(ranking: RankingRecord) -> str:
    """The ranking and each gate are test cases."""
    summary = ranking_summary.plain_ranking(ranking, _EXAMPLES).split("\n")
    details = {"ranking": summary} | {gate.name: [gate.message] for gate in ranking.gates}
    return _junit("negprobe compare", details, ranking.gates)


def _junit(name: str, details: Mapping[str, Sequence[str]], gates: Sequence[GateResult]) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=_xml_text(name))
    for case, lines in details.items():
        element = ElementTree.SubElement(
            suite, "testcase", classname=_xml_text(name), name=_xml_text(case)
        )
        text = _xml_text("\n".join(lines))
        if breaches := [gate.message for gate in gates if gate.name == case and not gate.passed]:
            message = _xml_text("; ".join(breaches))
            ElementTree.SubElement(element, "failure", message=message).text = text
        else:
            ElementTree.SubElement(element, "system-out").text = text
    totals = {"tests": len(details), "failures": len(suite.findall("*/failure")), "errors": 0}
    for element in [root, suite]:
        element.attrib |= {key: str(count) for key, count in totals.items()}
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=False) + "\n"


def _examples(check: CheckRecord, phenomenon: str | None, count: int) -> list[str]:
    rows = check.examples(phenomenon).head(count).to_dict("records")
    return [line for row in rows for line in check_summary.example_lines(row)]


def _xml_text(text: str) -> str:
    """XML can't hold control characters, U+FFFE or U+FFFF, not even as entities."""
    return re.sub("[\ufffe\uffff]", "\ufffd", escape_controls(text))


def md_table(table: Table) -> str:
    return f"### {md_text(table.title)}\n\n{markdown(table).rstrip()}"


def md_text(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", escape_controls(" ".join(text.split())))


def md_block(lines: Iterable[str]) -> str:
    """No text can end an indented block, as three backticks would end a fenced one."""
    return "\n".join("    " + escape_controls(line).replace("\n", " ") for line in lines)
