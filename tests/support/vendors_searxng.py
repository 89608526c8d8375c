"""A stand-in for SearXNG."""

import base64
import re
from html import escape
from typing import ClassVar

from support.site import Reply, redirect
from support.vendors_base import Vendor, one_of, require

ENGINES = {"alpha": "general", "beta": "general", "wire": "news", "lens": "images", "reel": "videos"}


class Searxng(Vendor):
    """Its attributes are the instance's configuration, and may be changed at any time."""

    name = "searxng"
    troubles: ClassVar = {
        "key": Reply("Unauthorized", 401, headers={"WWW-Authenticate": "Basic"}),
        "slow_down": Reply("Too Many Requests", 429),
        "blocked": redirect("/"),
    }

    def __init__(self, site, results=None, *, path="", login=None, page_size=10, json=True, limiter=False, **options):
        self.paths = [f"{path}/search"]
        super().__init__(site, results, **options)
        self.url += path
        self.key = login and "Basic " + base64.b64encode(login.encode()).decode()
        self.page_size, self.json, self.limiter = page_size, json, limiter
        self.engines, self.disabled, self.timeless = dict(ENGINES), {"beta"}, {"lens"}
        self.unresponsive, self.completions, self.extras = [], [], {}
        """`extras` is merged into the JSON: answers, infoboxes, corrections, suggestions."""
        site.add(f"{path}/config", self._guarded(self._config))
        site.add(f"{path}/autocompleter", self._guarded(lambda asked: [asked.query["q"], self.completions, [], [], {}]))

    @property
    def settings(self):
        return {"providers": "searxng", "searxng_urls": self.url}

    def sent_key(self, asked):
        return self.key and asked.headers["Authorization"]

    def answer(self, asked):
        values = asked.query or asked.form
        wants_json = values.get("format") == "json"
        if self.limiter and self._limited(asked, wants_json):
            return self.troubles["slow_down"]
        if wants_json and not self.json:
            return Reply("<h1>Forbidden</h1>", 403)
        require(values.get("q"), "No query")
        require(re.fullmatch(r"[1-9]\d*", values.get("pageno", "1")), "Invalid value for parameter pageno")
        require(re.fullmatch(r"all|auto|[a-z]{2,3}(-[a-zA-Z]{2})?", values.get("language", "all")), "Invalid language")
        one_of(values, "time_range", ("day", "week", "month", "year"))
        one_of(values, "safesearch", ("0", "1", "2"))
        if any(word.startswith("!!") for word in values["q"].split()):
            return redirect("http://127.0.0.1:1/elsewhere")
        engines = self._chosen(values)
        start = (int(values.get("pageno", 1)) - 1) * self.page_size
        found, more = self.page(values["q"], start, self.page_size) if engines else ([], False)
        if not wants_json:
            return self._html(found, more)
        return {
            "query": values["q"],
            "results": [self._result(doc, rank, engines) for rank, doc in enumerate(found, start + 1)],
            **{name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")},
            "unresponsive_engines": self.unresponsive,
        } | self.extras

    def _chosen(self, values):
        """Unknown names are ignored, engines and categories add up, and engines without a time filter drop out."""
        named = [name for name in values.get("engines", "").split(",") if name in self.engines]
        categories = set(values.get("categories", "").split(",")) & set(self.engines.values())
        categories = categories or ([] if named else ["general"])
        named += [name for name, kind in self.engines.items() if kind in categories and name not in self.disabled]
        return [name for name in named if not ("time_range" in values and name in self.timeless)]

    def _result(self, doc, rank, engines):
        category = self.engines[engines[0]]
        own = {
            "images": {"template": "images.html", "img_src": f"{doc.url}.jpg", "resolution": "800 x 600"},
            "videos": {"template": "videos.html", "length": 754.0, "author": "A channel"},
        }
        return {
            "url": doc.url,
            "title": doc.title,
            "content": doc.snippet,
            "publishedDate": doc.date and f"{doc.date}T09:30:00",
            "engine": engines[0],
            "engines": engines,
            "score": 1 / rank,
            "category": category,
        } | own.get(category, {})

    def _html(self, found, more):
        articles = "".join(
            f'<article class="result"><h3><a href="{escape(doc.url)}">{escape(doc.title)}</a></h3>'
            f'<p class="content">{escape(doc.snippet)}</p></article>'
            for doc in found
        )
        failed = "".join(
            f'<tr><td class="engine-name">{engine}</td><td class="response-error">{why}</td></tr>'
            for engine, why in self.unresponsive
        )
        results = articles or '<div class="dialog-error-block">Nothing</div>'
        onward = '<form class="next_page"></form>' * more
        return f'<div id="engines_msg"><table>{failed}</table></div><div id="urls">{results}</div>{onward}'

    def _limited(self, asked, wants_json):
        headers = asked.headers
        return (
            not re.search(r"text/html|\*/\*", headers["Accept"] or "")
            or not headers["Accept-Language"]
            or not re.search("gzip|deflate", headers["Accept-Encoding"] or "")
            or re.match("curl|[Pp]ython|wget|$", headers["User-Agent"] or "")
            or (wants_json and sum("format" in each.query for each in self.searches) > 4)
        )

    def _guarded(self, route):
        def guarded(asked):
            if self.trouble == "hang":
                return self.site.hang(asked)
            return route(asked) if self.sent_key(asked) == self.key else self.troubles["key"]

        return guarded

    def _config(self, asked):
        return {
            "instance_name": "Stand-in",
            "version": "2026.8.22",
            "categories": sorted(set(self.engines.values())),
            "engines": [
                {
                    "name": name,
                    "categories": [category],
                    "enabled": name not in self.disabled,
                    "time_range_support": name not in self.timeless,
                }
                for name, category in self.engines.items()
            ],
            "plugins": [{"name": "calculator", "enabled": True}, {"name": "tor_check", "enabled": False}],
            "locales": {"de": "Deutsch", "en": "English"},
            "default_locale": "",
            "default_theme": "simple",
            "safe_search": 0,
            "autocomplete": "",
            "limiter": {"enabled": self.limiter},
            "public_instance": False,
        }
