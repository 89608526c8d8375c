"""What was fitted: the weights of the pool, and each model's weights and thresholds. `training/ranking` makes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Literal, Self

from citelode.inference.scorers import Embedder, Reranker

Mode = Literal["keywords", "reranker", "embedder"]
"""The kind of model that took part in a ranking."""

FeatureWeights = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class ModelWeights:
    """All that depends on the scale of one model's scores. Ranking by keywords alone counts as a model.

    Each `guided` set takes the place of the one above it, given that the caller's guess is about the question.
    """

    mode: Mode
    fusion: FeatureWeights
    """Of the softmax over pieces."""
    guided_fusion: FeatureWeights
    confidence: FeatureWeights
    """Of the logistic regression behind the verdict."""
    guided_confidence: FeatureWeights
    thresholds: Mapping[str, float]
    """Scores of the model. A chunk surely bears on a question from `sure`, and may do so from `faint`. From `high`,
    it reads as an answer. From `translation`, two texts in different languages are about the same thing."""


@dataclass(frozen=True, slots=True)
class Weights:
    """The contents of `weights.json`."""

    pool: FeatureWeights
    """For choosing the chunks that a model reads."""
    guided_pool: FeatureWeights
    trust: FeatureWeights
    """Of the logistic regression that tells whether a guess is about the question."""
    models: Mapping[str, ModelWeights]
    """By name. The first of each mode stands in for the models that have no entry."""

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        data = json.loads(text)
        return cls(**data | {"models": {name: ModelWeights(**each) for name, each in data["models"].items()}})

    def for_model(self, model: Reranker | Embedder | None) -> ModelWeights:
        if model is None:
            return self.models["keywords"]
        first_of_its_mode = next(each for each in self.models.values() if each.mode == model.task)
        return self.models.get(model.name, first_of_its_mode)


WEIGHTS = Weights.from_json(resources.files(__package__).joinpath("weights.json").read_bytes())
