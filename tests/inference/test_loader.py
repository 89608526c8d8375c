"""Loading a model from a folder, and what is said when that fails."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from inference.tiny_model import loaded, write_model

from citelode import Page, Settings, select
from citelode.inference.files import locate
from citelode.inference.loader import ModelLoader
from citelode.inference.models import Models
from citelode.inference.scorers import Reranker
from support.programs import eventually

PAGES = [Page(markdown="The tide is high at noon.")]


def test_a_ready_onnx_file_is_used_where_it_is(tmp_path):
    write_model(tmp_path / "model")
    loaded(tmp_path / "model", tmp_path / "converted")
    converted = locate("reranker", str(tmp_path / "model"), tmp_path / "converted").graph.parent
    shutil.copytree(converted, tmp_path / "ready")
    settings = Settings(reranker=str(tmp_path / "ready"), model_dir=tmp_path / "unused")
    assert select("tide", PAGES, settings=settings).reranked
    assert not (tmp_path / "unused").exists()


def test_a_damaged_conversion_is_made_again(tmp_path):
    write_model(tmp_path / "model")
    loaded(tmp_path / "model", tmp_path / "converted")
    locate("reranker", str(tmp_path / "model"), tmp_path / "converted").graph.write_bytes(b"damaged")
    assert loaded(tmp_path / "model", tmp_path / "converted").ready


@pytest.mark.parametrize(
    "damage, reason",
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "t5"}'), "only BERT and XLM-RoBERTa"),
        (shutil.rmtree, "is neither a folder nor"),
    ],
)
def test_an_unusable_model_says_why(damage, reason, tmp_path):
    write_model(tmp_path / "model")
    damage(tmp_path / "model")
    loader = loaded(tmp_path / "model", tmp_path / "converted")
    assert reason in loader.problem
    assert not (loader.ready or loader.on_disk)


def test_a_model_folder_that_cannot_be_written_names_the_setting(tmp_path):
    write_model(tmp_path / "model")
    (tmp_path / "file").touch()
    error = loaded(tmp_path / "model", tmp_path / "file" / "models").error
    assert error.kind == "disk"
    assert "CITELODE_MODEL_DIR" in error.advice


@pytest.mark.skipif(sys.platform == "win32", reason="it stops a process with a signal")
def test_keywords_answer_if_the_models_process_dies_while_it_reads(tmp_path):
    write_model(tmp_path / "model")
    settings = Settings(reranker=str(tmp_path / "model"), model_dir=tmp_path, idle_seconds=30)
    earlier = set(psutil.Process().children())
    assert select("tide", PAGES, settings=settings).reranked
    (model,) = set(psutil.Process().children()) - earlier
    model.suspend()
    loader = Models(settings).reranker_loader
    with ThreadPoolExecutor() as threads:
        selecting = threads.submit(select, "when is the tide high", PAGES, settings=settings)
        eventually(loader._in_use.locked)
        model.kill()
    assert "high at noon" in str(selecting.result())
    assert "ranked by keywords only: the reranker is not running" in str(selecting.result())
    assert select("tide", PAGES, settings=settings).reranked


def test_a_scorer_outlives_its_models_process(tmp_path):
    write_model(tmp_path / "model")
    loader = ModelLoader("reranker", str(tmp_path / "model"), Settings(model_dir=tmp_path, idle_seconds=0.5))
    first = Reranker(loader).score("when", [["tide", "at noon"]])
    eventually(lambda: not loader.ready)
    assert Reranker(loader).score("when", [["tide", "at noon"]]) == first


def test_without_onnx_runtime_keywords_answer_and_nothing_is_downloaded(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('no such module')")
    monkeypatch.syspath_prepend(tmp_path)
    output = str(select("when is the tide high", PAGES, settings=Settings(model_dir=tmp_path / "models")))
    assert "high at noon" in output
    assert "ONNX Runtime cannot be used here" in output
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(
    "cause", ["The specified module could not be found.", "Eine DLL-Initialisierungsroutine ist fehlgeschlagen."]
)
def test_a_library_that_windows_cannot_load_names_the_visual_cpp_runtime(cause, tmp_path):
    failure = f"DLL load failed while importing onnxruntime_pybind11_state: {cause}"
    (tmp_path / "onnxruntime.py").write_text(f"raise ImportError({failure!r})")
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-m", "citelode.inference.prefetch"]
    said = subprocess.run(command, env=variables, capture_output=True, text=True, check=False).stderr
    assert "Visual C++" in said
    assert "Python 3.13" not in said


def test_no_private_folder_is_made_on_the_way_since_windows_would_keep_its_rights(tmp_path, monkeypatch):
    write_model(tmp_path / "model")
    modes = []
    mkdir = os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or mkdir(path, mode))
    assert loaded(tmp_path / "model", tmp_path / "converted").ready
    assert set(modes) == {0o777}


def test_prefetching_fails_unless_every_model_loads(tmp_path):
    write_model(tmp_path / "model")
    command = [sys.executable, "-m", "citelode.inference.prefetch"]
    variables = os.environ | {"CITELODE_MODEL_DIR": str(tmp_path), "CITELODE_RERANKER": str(tmp_path / "model")}
    assert subprocess.run(command, env=variables, check=False).returncode == 0
    assert locate("reranker", str(tmp_path / "model"), tmp_path).present

    variables["CITELODE_MULTILINGUAL_EMBEDDER"] = str(tmp_path / "missing")
    failed = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert failed.returncode == 1
    assert "is neither a folder nor" in failed.stderr
