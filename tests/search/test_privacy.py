"""What a provider is told: no private name, and of pasted output only the error."""

import json
import random
from urllib.parse import unquote_plus

import pytest

from citelode import ReadError, UsageError
from support.documents import FACT, QUESTION, article
from support.vendors import VENDORS, Brave, Kagi, Keenable, Searxng, settings_for

pytestmark = pytest.mark.anyio

OPENED = "wiki.acme.example,*.eng.acme.example,10.20.0.0/16,hr,www.intra.example,büro.example"
TRACEBACK = """Traceback (most recent call last):
  File "/home/ann/payroll/run.py", line 7, in <module>
    frame = load(salaries)
  File "/home/ann/payroll/.venv/lib/python3.11/site-packages/pandas/core/frame.py", line 40, in load
    raise KeyError(key)
KeyError: 'total'"""


async def resolver(host):
    return ["10.20.0.9"] if host == "docs.office.acme.example" else ["93.184.216.34"]


def seen_by(vendor):
    return " ".join(unquote_plus(asked.target + asked.body.decode()) for asked in vendor.searches)


@pytest.fixture
def by_default(connect):
    """Makes a client whose providers are in use for having a key or an address, and not for being listed."""

    def by_default(*vendors):
        settings = settings_for(*vendors) | {"duckduckgo_url": "http://127.0.0.1:1", "allow_private": OPENED}
        del settings["providers"]
        return connect(resolver=resolver, **settings)

    return by_default


@pytest.mark.parametrize(
    "arguments",
    [
        {"sites": "wiki.acme.example/hr/plans"},
        {"sites": ["WIKI.ACME.EXAMPLE.", "-example.org"]},
        {"sites": "a.b.eng.acme.example"},
        {"sites": "büro.example/hr"},
        {"sites": "xn--bro-hoa.example"},
        {"sites": "docs.office.acme.example"},  # which a listed range opens
        {"sites": "192.168.7.7/plans"},
        {"sites": "hr"},
        {"sites": "www.intra.example"},
        {"query": "layoffs old.wiki.acme.example"},
        {"query": "layoffs https://example.org/?u=https%3A%2F%2Fwiki.acme.example%2Fplans"},
        {"query": "layoffs postgres://ann:pw@db01:5432/payroll"},
        {"query": "layoffs in hr/plans"},
        {"sites": "wiki.corp", "provider": "kagi"},
        {"query": "layoffs site:wiki.acme.example"},
        {"query": "layoffs (site:jira OR SITE:10.1.2.3/plans)"},
        {"query": "layoffs in <https://ann:pw@docs.office.acme.example/plans?q=1>, not as on https://example.org/"},
        {"query": "layoffs on docs.office.acme.example"},
        {"query": "layoffs [plan](http://[fd00::7]:8080/plans)"},
        {"query": "layoffs, from ann@wiki.acme.example"},
        {"query": r"layoffs \\fileserver\plans"},
        {"query": "layoffs at git.acme.internal/plans"},
        {"query": "layoffs on wiki.corp.internal"},
        {"query": "layoffs (HR.Acme.Local.)"},
        {"query": "layoffs db01.internal"},
        {"query": "layoffs http://nas.local"},
        {"query": "layoffs nas.local/plans"},
        {"query": "layoffs nas.local:5000"},
        {"query": "layoffs anns-laptop.local"},
        {"query": "layoffs payroll.prod.svc.cluster.local"},
        {"query": "layoffs 10.20.3.4"},
        {"query": "请问wiki.acme.example上的裁员计划"},
        {"more_queries": ["layoffs db01.acme.lan"]},
    ],
)
async def test_a_question_about_private_hosts_goes_to_no_one(by_default, serve, arguments):
    kagi = Kagi(serve())
    with pytest.raises(UsageError, match="about a private host"):
        await by_default(kagi).search(**{"query": "layoffs"} | arguments)
    assert not kagi.searches


@pytest.mark.parametrize(
    "query",
    [
        "threading.local vs contextvars and/or TCP/IP",
        "connect ECONNREFUSED 127.0.0.1:5432",
        "ollama http://host.docker.internal:11434 refused",
        "192.168.1.1 default password, or 10.0.0.0/8",
        "np.linalg.norm jdk.internal.misc .env.local Node.js/Deno",
        "org.jsoup.internal py.path.local chrome.storage.local c.Py_buffer.internal .env.development.local",
        "named.conf.local rc.local metadata.google.internal svc.cluster.local docker-compose.local.yml",
        "werkzeug.local Time.local jdk.internal jail.local raspberrypi.local my_module.internal",
        "hr policy template site:gov site:example.org/hr/plans",
        "chrome://flags s3://my-bucket/key cache:no-store link:hover",
        "https://example.org:8443/a?b=c at 10:30",
    ],
)
async def test_an_ordinary_query_is_sent_as_it_is(by_default, serve, query):
    kagi = Kagi(serve())
    results = await by_default(kagi).search(query)
    assert json.loads(kagi.searches[0].body)["query"] == query
    assert not results.searches[0].notes


async def test_a_page_of_ones_own_machine_is_left_out_and_the_rest_is_asked(by_default, serve):
    kagi = Kagi(serve())
    results = await by_default(kagi).search("why is http://localhost:3000/api/payroll a 404 in http://web:80 Next.js")
    assert json.loads(kagi.searches[0].body)["query"] == "why is a 404 in Next.js"
    assert "Private addresses were left out of the query for kagi." in str(results)


@pytest.mark.parametrize("name", ["nas.local", "(Acme.Internal)", "`payroll.local`.", "müller.local"])
async def test_a_local_name_that_may_be_code_is_left_out_and_the_rest_is_asked(by_default, serve, name):
    kagi = Kagi(serve())
    results = await by_default(kagi).search(f"why does {name} not resolve")
    assert json.loads(kagi.searches[0].body)["query"] == "why does not resolve"
    assert "Private addresses were left out of the query for kagi." in str(results)


async def test_only_the_users_own_searxng_is_asked_about_a_private_host(by_default, serve):
    brave, searxng = Brave(serve()), Searxng(serve())
    await by_default(brave, searxng).search("layoffs", sites="wiki.acme.example/plans")
    assert "site:wiki.acme.example/plans" in seen_by(searxng)
    assert not brave.searches


@pytest.mark.parametrize("name", sorted(VENDORS.keys() - {"searxng"}))
async def test_a_listed_provider_gets_the_question_and_no_private_name(using, serve, name):
    vendor = VENDORS[name](serve())
    web = using(vendor, allow_private=OPENED, resolver=resolver)
    sites = ["wiki.acme.example/plans", "en.wikipedia.org", "-docs.office.acme.example"]
    await web.search("layoffs -site:x.eng.acme.example see http://10.1.2.3/plans", sites=sites)
    assert "layoffs" in seen_by(vendor)
    assert not any(word in seen_by(vendor) for word in ("acme", "plans", "10.1.2.3"))


async def test_no_punctuation_around_a_private_name_lets_it_through(using, serve):
    kagi, chance = Kagi(serve()), random.Random(22)
    web = using(kagi, allow_private=OPENED, resolver=resolver)
    around = [
        "",
        " ",
        "(",
        ")",
        '"',
        "'",
        "`",
        ",",
        ":",
        "=",
        "*",
        "/",
        "//",
        "@",
        "-",
        "…",
        "site:",
        "https://",
        "?q=",
    ]
    for _ in range(150):
        before, after = "".join(chance.choices(around, k=2)), chance.choice(["", *".,)/:?'"])
        query = f"tides {chance.choice(['', 'https://example.org/a?'])}{before}wiki.acme.example{after}"
        await web.search(query, count=1)
        assert "acme" not in seen_by(kagi), query


async def test_deep_search_reads_a_private_site_and_tells_no_provider(connect, serve, site):
    keenable = Keenable(serve())
    site.add("*", article())  # as a proxy, it answers for the wiki
    settings = {"keenable_url": keenable.url, "keenable_key": keenable.key, "duckduckgo_url": "http://127.0.0.1:1"}
    settings |= {"allow_private": "wiki.acme.example", "http_proxy": site.url, "no_proxy": "127.0.0.1"}
    web = connect(resolver=resolver, **settings)
    evidence = await web.deep_search(QUESTION, sites="http://wiki.acme.example/hr/plans/")
    assert not keenable.searches
    assert FACT in str(evidence)
    assert "provider" not in str(evidence)
    with pytest.raises(UsageError, match="about a private host"):
        await web.deep_search(f"{QUESTION} site:wiki.acme.example")
    with pytest.raises(ReadError, match="refused"):  # why the site failed, and not why no one else was asked
        await web.deep_search(QUESTION, sites="localhost")
    assert not keenable.searches


@pytest.mark.parametrize("vendor", [Kagi, Searxng])
async def test_of_a_traceback_only_the_error_is_sent(using, serve, vendor):
    provider = vendor(serve(), [])
    web = using(provider)
    results = await web.search(TRACEBACK, more_queries=[r"cannot open C:\Users\ann\payroll\2026.xlsx in Excel"])
    await web.deep_search(TRACEBACK.replace("total", "sum"))
    assert not any(word in seen_by(provider) for word in ("/ann", "payroll", "salaries"))
    assert all(words in seen_by(provider) for words in ("pandas KeyError: 'total'", "'sum'", "in Excel"))
    assert "the query was cut down" in str(results)
