"""Negation scope resolution (Zhang et al. 2021). Only a trained model imports torch."""

from negprobe.scope.annotations import Negation, Sentence
from negprobe.scope.columns import read_annotations, write_annotations
from negprobe.scope.crossvalidation import CrossvalSettings, crossval
from negprobe.scope.resolver import Resolver, ScopedNegation, load_resolver
from negprobe.scope.scoring import (
    Agreement,
    CorpusCounts,
    Counts,
    Scores,
    agreement,
    corpus_counts,
    evaluate,
    score,
)
from negprobe.scope.settings import ModelSettings
from negprobe.scope.training import train
from negprobe.scope.transfer import Transfer

__all__ = [
    "Agreement",
    "CorpusCounts",
    "Counts",
    "CrossvalSettings",
    "ModelSettings",
    "Negation",
    "Resolver",
    "ScopedNegation",
    "Scores",
    "Sentence",
    "Transfer",
    "agreement",
    "corpus_counts",
    "crossval",
    "evaluate",
    "load_resolver",
    "read_annotations",
    "score",
    "train",
    "write_annotations",
]
