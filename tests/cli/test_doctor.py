"""`citelode doctor` finds what is wrong, and says how to mend it."""

import json

from fetch.sites.stand_ins import GitHub

from support.listing import CONFIG, listing
from support.oauth import SigningIssuer
from support.programs import citelode
from support.site import Reply
from support.vendors import Exa, Keenable, Tavily


def doctor(*arguments, **variables):
    run = citelode("doctor", "--json", *arguments, **variables)
    return run, {each["part"]: f"{each['verdict']} {each['detail']}" for each in json.loads(run.stdout)}


def test_a_sound_setup_passes(serve, site, chromium):
    issuer = SigningIssuer(site, "https://citelode.example.org/mcp")
    with GitHub() as github:
        run, found = doctor(
            SEARXNG_URL=serve(listing(["https://example.org/"])).url,
            CITELODE_SITE_APIS="github",
            CITELODE_GITHUB_URL=github.url,
            CITELODE_OAUTH_ISSUER=issuer.url,
            CITELODE_PUBLIC_URL=issuer.audience,
            CITELODE_MULTILINGUAL_EMBEDDER="none",
        )
    assert found.pop("multilingual") == "skip switched off"
    parts = "settings certificates cache oauth searxng limiter github model converter browser office ocr"
    assert list(found) == parts.split()
    assert [finding for finding in found.values() if not finding.startswith("ok")] == []
    assert "of 60" in found["github"]
    assert run.returncode == 0


def test_a_keyless_limit_is_a_warning_and_a_broken_contract_a_failure(serve, tmp_path):
    keenable = Keenable(serve(), keyless=True, trouble="quota")
    tavily = Tavily(serve(), keyless=True)
    exa = Exa(serve(), keyless=True, trouble=Reply({"jsonrpc": "2.0", "id": 1, "result": {"renamed": []}}))
    with GitHub() as github:
        github.failure = Reply({"renamed": 1})
        variables = keenable.variables | tavily.variables | exa.variables | {"CITELODE_GITHUB_URL": github.url}
        variables |= {"CITELODE_PROVIDERS": "keenable,exa,tavily", "CITELODE_RERANKER": "none"}
        _, found = doctor(**variables, CITELODE_BROWSER=tmp_path)
    levels = {part: found[part].split()[0] for part in ("keenable", "exa", "tavily", "github", "hackernews")}
    assert levels == {"keenable": "warn", "exa": "FAIL", "tavily": "ok", "github": "FAIL", "hackernews": "warn"}
    assert "0 left" in found["keenable"]
    assert "no longer fits" in found["exa"]
    assert "no longer fits" in found["github"]


def test_each_fault_comes_with_its_remedy(serve, tmp_path):
    (tmp_path / "file").touch()
    searxng = serve({"/search": Reply("Forbidden", 403), "/config": CONFIG | {"limiter": {"enabled": True}}})
    run, found = doctor(
        SEARXNG_URL=searxng.url,
        HTTPS_PROXY="http://ann:sesame@127.0.0.1:1",
        SSL_CERT_FILE=tmp_path / "absent.pem",
        CITELODE_CACHE_DIR=tmp_path / "file" / "cache",
        CITELODE_RERANKER=tmp_path,
        CITELODE_BROWSER=tmp_path / "absent",
        CITELODE_PROVIDER="searxng",
    )
    remedies = {
        "settings": "No setting is called CITELODE_PROVIDER",
        "proxy": "HTTPS_PROXY",
        "certificates": "SSL_CERT_FILE",
        "cache": "CITELODE_CACHE_DIR",
        "searxng": "search.formats",
        "limiter": "pass_ip",
        "model": "CITELODE_RERANKER",
        "browser": "CITELODE_BROWSER",
    }
    for part, remedy in remedies.items():
        assert found[part].startswith(("FAIL", "warn"))
        assert remedy in found[part]
    assert run.returncode == 1
    assert "sesame" not in run.stdout + run.stderr


def test_a_searxng_that_is_down_comes_with_a_remedy(tmp_path):
    found = doctor(CITELODE_RERANKER="none", CITELODE_BROWSER=tmp_path)[1]
    assert "Check that SearXNG is running at SEARXNG_URL" in found["searxng"]


def test_a_wrong_setting_is_a_finding():
    run, found = doctor(SEARXNG_FANOUT="perhaps")
    assert run.returncode == 1
    assert found["settings"].startswith("FAIL SEARXNG_FANOUT is wrong")


def test_a_paid_query_is_spent_only_when_asked_for_and_announced(site, tmp_path):
    site.add("/search", {"organic": [{"title": "Weather", "link": "https://example.org/"}]})
    serper = {"CITELODE_PROVIDERS": "serper", "SERPER_API_KEY": "k", "CITELODE_SERPER_URL": site.url}
    serper |= {"CITELODE_RERANKER": "none", "CITELODE_BROWSER": tmp_path}
    assert "--paid" in doctor(**serper)[1]["serper"]
    assert not site.requests
    run, found = doctor("--paid", **serper)
    assert "Sending one paid query to serper" in run.stderr
    assert found["serper"].startswith("ok")
    assert len(site.requests) == 1
