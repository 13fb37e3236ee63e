"""The regular expressions of the rule files, which are matched against a site's tokens."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from negprobe_perturbations.english.removal.site import Site


def load_rules(name: str) -> dict[str, Any]:
    path = Path(__file__).with_name(f"{name}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Context:
    """What must lead up to a site and what must follow it."""

    before: re.Pattern[str] | None
    after: re.Pattern[str] | None

    @classmethod
    def of(cls, rule: Mapping[str, Any], classes: Mapping[str, str]) -> "Context":
        before, after = rule.get("before"), rule.get("after")
        return cls(
            re.compile(f" (?:{expand(before, classes)})$") if before else None,
            re.compile(f"(?:{expand(after, classes)}) ") if after else None,
        )

    def fits(self, site: Site) -> bool:
        if self.after and not self.after.match(" ".join([*site.after, "</s> "])):
            return False
        return not self.before or bool(self.before.search(" ".join([" <s>", *site.before])))


def expand(pattern: str, classes: Mapping[str, str]) -> str:
    """Write out each {class}. A long one is broken into lines at its bars."""
    whole = re.sub(r"\|?\n", "|", pattern.strip("\n"))
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{expand(classes[name[1]], classes)})", whole)
