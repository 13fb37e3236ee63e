from typing import Annotated

from typer import Argument

from negprobe.errors import unknown
from negprobe.plugins import detectors_by_language, load_perturbation, registered
from negprobe.translators.catalogue import builtin_models, catalogue


def list_choices(
    topic: Annotated[
        str | None, Argument(help="perturbations, detectors, models, backends or metrics.")
    ] = None,
) -> None:
    """Show the perturbations, detectors, models, back ends and metrics to choose from."""
    topics = {
        "perturbations": _perturbations,
        "detectors": _detectors,
        "models": _models,
        "backends": _backends,
        "metrics": _metrics,
    }
    if topic and topic not in topics:
        raise unknown("topic", topic, topics)
    for name in [topic] if topic else topics:
        print(f"{name}:")
        entries = topics[name]()
        width = max(map(len, entries))
        for key, description in entries.items():
            print(f"  {key:{width}}  {description}".rstrip())


def _perturbations() -> dict[str, str]:
    docs = {name: load_perturbation(name).__doc__ or "" for name in registered("perturbations")}
    return {name: doc.strip().split("\n")[0] for name, doc in docs.items()}


def _detectors() -> dict[str, str]:
    return {language: ", ".join(names) for language, names in detectors_by_language().items()}


def _models() -> dict[str, str]:
    recommended = {
        pair: entry.model + (", builtin" if pair in builtin_models() else "")
        for pair, entry in catalogue().pairs.items()
    }
    return recommended | {"avoid": ", ".join(catalogue().known_bad)}


def _backends() -> dict[str, str]:
    return dict.fromkeys(["auto", *registered("translators")], "")


def _metrics() -> dict[str, str]:
    from negprobe.analysis.definitions import declared_by

    perturbations = {name: load_perturbation(name) for name in registered("perturbations")}
    return {
        name: f"{metric.label}: {metric.definition}"
        + (f" ({metric.good} is better)" if metric.good else "")
        for name, metric in declared_by(perturbations, scoped=True).metrics.items()
    }
