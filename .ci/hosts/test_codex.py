"""Codex makes real calls for a scripted model, which shows what a model is offered and what reaches it."""

import json
import os
import re
import sys

import pytest

from support.documents import FACT, QUESTION, article
from support.listing import listing
from support.projects import with_millstone
from support.site import Reply

CUT = re.compile(r"truncated")  # Codex's mark, where it takes out the middle of a result
ENGLISH = "<h1>Weather</h1>" + "".join(f"<p>On day {n} the weather was fine, so we walked.</p>" for n in range(2000))
JAPANESE = "<h1>天気</h1>" + "".join(f"<p>第{n}日は天気が良いので、公園へ散歩に行きました。</p>" for n in range(2000))


class ScriptedModel:
    """A model behind the Responses API that makes the given calls, one a turn, and then ends."""

    def __init__(self, user, site):
        self._user = user
        self._site = site
        self._calls = []
        site.add("/v1/responses", self._reply)
        self.config = user.home / ".codex" / "config.toml"
        self.config.write_text(
            'model = "scripted"\nmodel_provider = "loopback"\n\n'
            f'[model_providers.loopback]\nname = "loopback"\nbase_url = "{site.url}/v1"\nwire_api = "responses"\n'
        )

    def session(self, *calls):
        """Run one, and return each call's result as the model got it."""
        self._calls = calls
        self._user.run("codex", "exec", "--skip-git-repo-check", "Look it up.")
        results = self._results(self._site.asked("/v1/responses")[-1])
        assert len(results) == len(calls)
        return [output if isinstance(output, str) else output[-1]["text"] for output in results]

    @property
    def first_tools(self):
        """Citelode's tools in the first turn, each with its schema."""
        offered = self._site.asked("/v1/responses")[0].json["tools"]
        ours = [tool for group in offered if group.get("name") == "mcp__citelode" for tool in group["tools"]]
        return {tool["name"]: tool["parameters"] for tool in ours}

    def _results(self, asked):
        return [item["output"] for item in asked.json["input"] if item["type"] == "function_call_output"]

    def _reply(self, asked):
        turn = len(self._results(asked))
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if turn < len(self._calls):
            name, arguments = self._calls[turn]
            item = {"type": "function_call", "call_id": f"call{turn}", "namespace": "mcp__citelode", "name": name}
            item["arguments"] = json.dumps(arguments)
        events = [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"turn{turn}"}},
        ]
        return Reply("".join(f"data: {json.dumps(event)}\n\n" for event in events), type="text/event-stream")


@pytest.fixture
def model(user, site):
    return ScriptedModel(user, site)


@pytest.fixture
def variables(site):
    return {
        "SEARXNG_URL": site.url,
        "CITELODE_PROVIDERS": "searxng",
        "CITELODE_ALLOW_PRIVATE": "127.0.0.1",
        "CITELODE_MODEL_DIR": os.environ["CITELODE_MODEL_DIR"],
    }


def assert_unbroken(text, pattern):
    """The days follow each other, from the first."""
    days = [int(day) for day in re.findall(pattern, text)]
    assert len(days) > 50
    assert days == list(range(len(days)))
    assert not CUT.search(text)


def test_the_first_turn_of_a_cold_start_has_the_tools_and_long_results_arrive_whole(user, site, model, variables):
    # As slow as a first start from a cold disk, or past a virus scanner.
    (user.home / "slow").mkdir()
    (user.home / "slow" / "sitecustomize.py").write_text(
        "import sys, time\nif 'serve' in sys.orig_argv: time.sleep(1.5)"
    )
    user.install("codex", **variables, PYTHONPATH=user.home / "slow")
    site.routes |= listing([site.add("/ridge", article())])
    with_millstone(user.project)

    from_library, evidence, longest = model.session(
        ("deep_search", {"query": "What is the default mesh of a sieve?", "library": "millstone"}),
        ("deep_search", {"query": QUESTION, "expect": "The coldest night measured N degrees."}),
        ("read_page", {"url": site.add("/ja", JAPANESE), "max_chars": 40_000}),
    )
    assert model.first_tools.keys() == {"deep_search", "search_web", "read_page", "search_status"}
    assert "expect" in model.first_tools["deep_search"]["properties"]
    assert "expect" in model.first_tools["read_page"]["properties"]
    assert "The default mesh is 60" in from_library  # so the server was started in the project's folder
    assert FACT in evidence
    assert len(longest) > 39_000
    assert_unbroken(longest, r"第(\d+)日")


def test_each_default_result_fits_codexs_own_limit(user, site, model, variables):
    """An entry that was written by hand, or by an earlier version, does not raise that limit."""
    entry = f"command = {json.dumps(sys.executable)}\nargs = ['-m', 'citelode', 'serve']\nrequired = true\n"
    environment = "".join(f"{name} = {json.dumps(value)}\n" for name, value in variables.items())
    with model.config.open("a") as config:
        config.write(f"[mcp_servers.citelode]\n{entry}[mcp_servers.citelode.env]\n{environment}")
    pages = [site.add(f"/ja/{n}", JAPANESE.replace("公園", f"{n}番の公園")) for n in range(8)]
    site.routes |= listing(pages)
    hits = [
        {"url": url, "title": "天気の記録" * 8, "content": "天気が良いので、公園へ散歩に行きました。" * 40}
        for url in pages
    ]
    site.add("/search", {"results": hits})

    english, japanese, *others = model.session(
        ("read_page", {"url": site.add("/en", ENGLISH)}),
        ("read_page", {"url": pages[0]}),
        ("read_page", {"url": pages[0], "more_urls": pages[1:3]}),
        ("read_page", {"url": pages[0], "find": "散歩"}),
        ("read_page", {"url": pages[0], "query": "散歩に行った日をすべて挙げてください"}),
        ("search_web", {"query": "天気"}),
        ("search_web", {"query": "天気", "read_top": 3}),
        ("deep_search", {"query": "天気が良い日はどこへ行きましたか", "urls": pages[:2]}),
    )
    assert_unbroken(english, r"On day (\d+)")
    assert_unbroken(japanese, r"第(\d+)日")
    assert all("散歩" in result for result in others), others
    assert [result[:200] for result in others if CUT.search(result)] == []


def test_codex_still_works_when_citelode_is_gone(user, model):
    user.install("codex")
    model.config.write_text(model.config.read_text().replace(sys.executable, "/uninstalled/python"))
    model.session()
    assert model.first_tools == {}
