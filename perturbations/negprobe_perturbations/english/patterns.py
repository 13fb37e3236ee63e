"""The regular expressions of the rule files, which are matched against a site's tokens."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from negprobe_detectors.english.phrases import expand_classes
from negprobe_perturbations.english.removal.site import Site


@dataclass(frozen=True)
class Context:
    """What must lead up to a site and what must follow it."""

    before: re.Pattern[str] | None
    after: re.Pattern[str] | None

    @classmethod
    def of(cls, rule: Mapping[str, Any], classes: Mapping[str, str]) -> "Context":
        before, after = rule.get("before"), rule.get("after")
        return cls(
            re.compile(f" (?:{expand_classes(before, classes)})$") if before else None,
            re.compile(f"(?:{expand_classes(after, classes)}) ") if after else None,
        )

    def fits(self, site: Site) -> bool:
        if self.after and not self.after.match(" ".join([*site.after, "</s> "])):
            return False
        return not self.before or bool(self.before.search(" ".join([" <s>", *site.before])))
