"""The design of a run: which variants to make and what to measure on them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from negprobe import defaults
from negprobe.analysis.definitions import Definitions, declared_by
from negprobe.errors import NegprobeError, unknown
from negprobe.files import ASSETS
from negprobe.plugins import DetectorChoice, load_perturbation, plugin_name
from negprobe.protocols import Perturbation, ProbeOptions
from negprobe.reading.text import normalise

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
    literal: bool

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


CUE_SETS = ("not", "contractions", "all")

Perturbations = str | Perturbation | Iterable[str | Perturbation]


@dataclass(frozen=True)
class Design:
    perturbations: Mapping[str, Perturbation]
    options: ProbeOptions
    definitions: Definitions
    limit: int | None
    seed: int
    recipe: Recipe | None

    def detector_for(self, language: str, chosen: DetectorChoice | None) -> DetectorChoice:
        if self.recipe and language in self.recipe.detectors:
            return self.recipe.settle("--detector", chosen, self.recipe.detectors[language])
        return "default" if chosen is None else chosen


def make_design(
    perturb: Perturbations | None,
    language: str,
    *,
    cues: str | None = None,
    npi: str | Iterable[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    recipe: str | None = None,
    scoped: bool = False,
) -> Design:
    """Check the choices of a run or of `perturb`. None stands for the recipe's or the default."""
    paper = None if recipe is None else load_recipe(recipe)
    npis = None if npi is None else _items(npi)
    if paper:
        perturb = perturb or paper.perturbations
        cues = paper.settle("--cues", cues, paper.cues)
        npis = paper.settle("--npi", npis, tuple(paper.npi))
    cues = defaults.CUES if cues is None else cues
    if cues not in CUE_SETS:
        raise unknown("set of cues", cues, CUE_SETS)
    if limit is not None and limit < 1:
        raise NegprobeError(f"--limit is {limit}; give a number from 1")
    perturbations = _perturbations([] if perturb is None else perturb, language)
    is_literal = bool(paper and paper.literal)
    return Design(
        perturbations,
        ProbeOptions(language, cues, npis or defaults.NPIS, int(seed), is_literal),
        declared_by(perturbations, scoped=scoped, all_rows=bool(paper and paper.all_rows)),
        limit and int(limit),
        int(seed),
        paper,
    )


def _items(npi: str | Iterable[str]) -> tuple[str, ...]:
    lists = [npi] if isinstance(npi, str) else npi
    items = (normalise(item).lower() for entry in lists for item in entry.split(","))
    npis = tuple(dict.fromkeys(filter(None, items)))
    if not npis:
        raise NegprobeError("--npi is empty; give items separated by commas, as in 'ever,at all'")
    return npis


def _perturbations(perturb: Perturbations, language: str) -> dict[str, Perturbation]:
    if isinstance(perturb, str) or not isinstance(perturb, Iterable):
        perturb = [perturb]
    perturbations = {}
    for choice in perturb:
        name = plugin_name(choice)
        if name in perturbations and not isinstance(choice, str):
            raise NegprobeError(f"two perturbations are called {name!r}; give each its own `name`")
        perturbations[name] = perturbation = load_perturbation(choice)
        if language not in perturbation.languages:
            raise NegprobeError(
                f"the perturbation {name!r} can't probe {language!r} sentences; "
                f"use a pair from {', '.join(perturbation.languages)}"
            )
    if not perturbations:
        raise NegprobeError("no perturbation was named; give --perturb, such as --perturb shuffle")
    return perturbations
