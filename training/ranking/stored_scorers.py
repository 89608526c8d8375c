"""Scorers that keep their results on disk, so that a second fit costs no inference."""

import functools
import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from citelode import Settings
from citelode.evidence.rank.scorers import Scorers
from citelode.inference.loader import ModelLoader
from citelode.inference.models import Models
from citelode.inference.scorers import Embedder, Reranker


class _Store:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("create table if not exists c (k blob primary key, v blob)")

    def get(self, model: object, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]) -> list[Any]:
        keys = [hashlib.md5(repr((model, each)).encode()).digest() for each in inputs]
        rows = {key: self._database.execute("select v from c where k = ?", [key]).fetchone() for key in keys}
        new = {key: each for key, each in zip(keys, inputs, strict=True) if rows[key] is None}
        if new:
            for key, result in zip(new, compute(list(new.values())), strict=True):
                rows[key] = [pickle.dumps(result)]
            with self._database:
                self._database.executemany("replace into c values (?, ?)", [(key, *rows[key]) for key in new])
        return [pickle.loads(rows[key][0]) for key in keys]


@dataclass(frozen=True)
class _StoredReranker(Reranker):
    store: _Store | None = None

    def score(self, question: str, passages: Sequence[Sequence[str]]) -> list[Any]:
        return self.store.get((self.name, question), passages, functools.partial(super().score, question))


@dataclass(frozen=True)
class _StoredEmbedder(Embedder):
    store: _Store | None = None

    def embed(self, texts: Sequence[str]) -> Any:
        return self.store.get(self.name, texts, super().embed)


def stored_scorers(path: Path) -> Scorers:
    """The models that the environment's settings name."""
    store = _Store(path)
    models = Models(Settings.from_environment())
    return Scorers(
        _StoredReranker(_loaded(models.reranker_loader), store=store),
        _StoredEmbedder(_loaded(models.embedder_loader), store=store),
    )


def _loaded(loader: ModelLoader) -> ModelLoader:
    loader.wait()
    if not loader.ready:
        raise SystemExit(loader.problem)
    return loader
