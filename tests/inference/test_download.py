"""Downloading a model. The Hub is a loopback site that serves a small random model."""

import hashlib
import os
import ssl
import subprocess
import sys

import pytest
import trustme
from huggingface_hub import constants
from inference.tiny_model import loaded, write_model

from citelode import Settings
from citelode.inference.files import locate
from citelode.inference.loader import ModelLoader
from support.programs import free_port
from support.site import Reply, redirect

NAME = "someone/tiny"
COMMIT = "a" * 40
ASK = (
    "import citelode as c; e = c.select('when is the tide high', [c.Page(markdown='The tide is high at noon.')]);"
    "print(e.reranked, *e.notes)"
)


def point_at(address, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


def serving(body):
    def route(asked):
        start = int(asked.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        headers = {"X-Repo-Commit": COMMIT, "Content-Length": len(body) - start}
        return Reply(body[start:] if asked.method == "GET" else b"", 206 if start else 200, headers=headers)

    return route


@pytest.fixture
def make_hub(serve, tmp_path, monkeypatch):
    def make_hub(**options):
        """As on the real Hub, the weights are a redirect to another host, which is `hub.storage`."""
        hub = serve(**options)
        hub.storage = serve(**options)
        write_model(tmp_path / "served")
        hub.weights = (tmp_path / "served" / "model.safetensors").read_bytes()
        stored = hub.storage.add("/weights", serving(hub.weights))
        checksum = {"X-Linked-ETag": f'"{hashlib.sha256(hub.weights).hexdigest()}"'}
        for revision in ("main", COMMIT):
            for name in ("config.json", "tokenizer.json"):
                hub.add(f"/{NAME}/resolve/{revision}/{name}", serving((tmp_path / "served" / name).read_bytes()))
            hub.add(f"/{NAME}/resolve/{revision}/model.safetensors", redirect(stored, **checksum))
        point_at(hub.url, monkeypatch)
        return hub

    return make_hub


@pytest.fixture
def hub(make_hub):
    return make_hub()


def ask_in_a_new_process(model_dir):
    variables = {"CITELODE_MODEL_DIR": str(model_dir), "CITELODE_RERANKER": NAME}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", ASK], env=os.environ | variables, text=True, **pipes)


def test_processes_share_one_quiet_download_and_then_need_no_network(hub, tmp_path):
    processes = [ask_in_a_new_process(tmp_path / "models") for _ in range(2)]
    assert [process.communicate() for process in processes] == [("True\n", "")] * 2
    assert len(hub.storage.requests) == 1
    assert not list((tmp_path / "models").glob("*.partial"))
    hub.requests.clear()
    assert loaded(NAME, tmp_path / "models").ready
    assert hub.requests == []


def test_without_the_hub_keywords_answer_and_say_so(tmp_path, monkeypatch):
    point_at(f"http://127.0.0.1:{free_port()}", monkeypatch)
    output, _ = ask_in_a_new_process(tmp_path / "models").communicate()
    assert output.startswith("False ")
    assert "the reranker failed to load: the Hugging Face Hub cannot be reached" in output


def test_a_stalled_download_is_given_up_once_and_resumed_later(hub, tmp_path, monkeypatch):
    def half_and_then_nothing():
        yield hub.weights[:1000]
        hub.storage.closing.wait(60)

    hub.storage.add("/weights", lambda _: Reply(half_and_then_nothing(), headers={"Content-Length": len(hub.weights)}))
    with monkeypatch.context() as impatient:
        impatient.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.5")
        assert loaded(NAME, tmp_path / "models").error.kind == "timeout"
    assert len(hub.storage.requests) == 1

    hub.storage.add("/weights", serving(hub.weights))
    assert loaded(NAME, tmp_path / "models").ready
    assert hub.storage.requests[-1].headers["Range"] == "bytes=1000-"


def test_weights_that_arrive_changed_are_not_used(hub, tmp_path):
    hub.storage.add("/weights", serving(hub.weights[:-4] + b"\0\0\0\0"))
    loader = loaded(NAME, tmp_path / "models")
    assert loader.error.kind == "damaged"
    assert not loader.on_disk


def test_a_model_that_fails_to_load_is_kept_until_another_is_in_hand(hub, tmp_path):
    assert loaded(NAME, tmp_path / "models").ready
    files = locate("reranker", NAME, tmp_path / "models")
    graph = files.graph.read_bytes()
    files.tokenizer.write_text("unreadable for now")
    routes, hub.routes = hub.routes, {"*": Reply(status=503)}

    assert loaded(NAME, tmp_path / "models").error.kind == "unavailable"
    assert files.graph.read_bytes() == graph

    hub.routes = routes
    assert loaded(NAME, tmp_path / "models").ready


def test_the_download_trusts_the_extra_authority(make_hub, tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    make_hub(tls=context)

    error = loaded(NAME, tmp_path / "models").error
    assert error.kind == "tls"
    assert "CITELODE_EXTRA_CA_FILE" in error.advice

    settings = Settings(model_dir=tmp_path / "models", extra_ca_file=tmp_path / "company.pem")
    loader = ModelLoader("reranker", NAME, settings)
    loader.wait()
    assert loader.ready


def test_a_token_goes_to_the_hub_and_not_to_its_storage(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    assert loaded(NAME, tmp_path / "models").ready
    assert {asked.headers["Authorization"] for asked in hub.requests} == {"Bearer hf_made_up"}
    assert "Authorization" not in hub.storage.requests[0].headers


def test_an_unknown_name_says_what_to_check(hub, tmp_path):
    error = loaded("someone/other", tmp_path / "models").error
    assert (error.kind, error.cause) == ("not_found", "the Hugging Face Hub answered 404 for someone/other")
