"""The scorers that ranking is handed, and which models the settings switch on."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from citelode import Settings
from citelode.errors import ModelError
from citelode.inference.models import Models

FORK = """
import os, sys
from citelode import Settings
from citelode.inference.models import Models

def embedded():
    models = Models(Settings.from_environment())
    models.embedder_loader.wait()
    return [len(vector) for vector in models.embedder().embed(["high tide", "low tide"])]

if sys.argv[1] == "loaded":
    embedded()
else:
    Models(Settings.from_environment()).embedder_loader.start()
if os.fork():
    os.wait()
print(embedded(), flush=True)
"""


def test_a_vector_has_unit_length_and_depends_on_its_own_text_alone(models):
    embedder = models.embedder()
    together = embedder.embed(["high tide", "", "[SEP] \x00 🌊", "word " * 500_000])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(together[0], embedder.embed(["high tide"])[0])
    assert embedder.embed([]) == []


def test_half_a_surrogate_pair_is_scored_like_any_unknown_character(models):
    assert len(models.embedder().embed(["tide \ud83c"])) == 1
    (score,) = models.reranker().score("tide \ud83c", [["", "high \ud83c", "tide"]])
    assert sum(score.shares) == pytest.approx(1)


def test_the_rerankers_vocabulary_tells_common_words_from_rare_ones(models):
    assert [models.reranker().knows(word) for word in ("The", "lighthouse", "pumpctl")] == [True, True, False]


def test_no_batch_starts_after_a_cancellation(models):
    class CancelledSoon(threading.Event):
        def is_set(self):
            """Only from the second look on."""
            was_set = super().is_set()
            self.set()
            return was_set

    assert len(models.reranker(CancelledSoon()).score("when", [["", "now"]] * 10)) == 10
    with pytest.raises(ModelError, match="stopped"):
        models.reranker(CancelledSoon()).score("when", [["", "now"]] * 100)


@pytest.mark.parametrize("moment", ["loaded", "loading"])
def test_a_forked_child_can_use_the_models(moment):
    command = [sys.executable, "-W", "ignore", "-c", FORK, moment]
    assert subprocess.check_output(command, text=True, timeout=60) == "[384, 384]\n" * 2


@pytest.mark.parametrize(
    "variables, english, tasks",
    [
        ({}, True, ["reranker"]),
        ({}, False, ["reranker", "embedder"]),
        ({"CITELODE_MULTILINGUAL_EMBEDDER": "none"}, False, ["reranker"]),
        ({"CITELODE_RERANKER": "None"}, True, []),
        ({"CITELODE_RERANKER": "none"}, False, []),
        ({"CITELODE_RERANKER": "/opt/models/mine"}, False, ["reranker"]),
        ({"CITELODE_RERANKER": "none", "CITELODE_MULTILINGUAL_EMBEDDER": "someone/model"}, False, ["embedder"]),
    ],
)
def test_nothing_is_downloaded_for_someone_who_chose_no_download(variables, english, tasks, tmp_path):
    models = Models(Settings.from_environment(variables, model_dir=tmp_path))
    assert [loader.task for loader in models.loaders(english=english)] == tasks
    assert not list(tmp_path.iterdir())


def test_importing_loads_no_model_library():
    heavy = "{'numpy', 'onnx', 'onnxruntime', 'tokenizers', 'huggingface_hub'}"
    code = f"import sys, citelode.inference.models; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
