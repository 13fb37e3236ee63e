"""--recipe: the set-up of a paper under one name."""

import tomllib
from dataclasses import dataclass
from typing import TypeVar

from negprobe.catalogue import ASSETS
from negprobe.errors import NegprobeError, unknown

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Recipe:
    name: str
    perturbations: list[str]
    cues: str
    npi: list[str]
    detectors: dict[str, str]
    """By target language."""
    all_rows: bool

    def settle(self, flag: str, chosen: Choice | None, fixed: Choice) -> Choice:
        """The recipe's value. A run that departs from the recipe must not carry its name."""
        if chosen is not None and chosen != fixed:
            raise NegprobeError(f"--recipe {self.name} sets {flag} itself; drop one of the two")
        return fixed


def load_recipe(name: str) -> Recipe:
    recipes = tomllib.loads((ASSETS / "recipes.toml").read_text(encoding="utf-8"))
    if name not in recipes:
        raise unknown("recipe", name, recipes)
    return Recipe(name, **recipes[name])
