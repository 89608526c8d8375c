"""Loading a model from a folder, and what is said when that fails."""

import os
import shutil
import subprocess
import sys

import pytest
from inference.tiny_model import loaded, write_model

from citelode import Page, Settings, select
from citelode.inference.files import locate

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


def test_without_onnx_runtime_keywords_answer_and_nothing_is_downloaded(tmp_path):
    code = (
        "import sys; sys.modules['onnxruntime'] = None; import citelode as c;"
        "settings = c.Settings(model_dir=sys.argv[1]);"
        "print(c.select('when is the tide high', [c.Page(markdown='The tide is high at noon.')], settings=settings))"
    )
    output = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True).stdout
    assert "high at noon" in output
    assert "ONNX Runtime cannot be used here" in output
    assert not list(tmp_path.iterdir())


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
