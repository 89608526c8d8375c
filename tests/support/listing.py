"""A SearXNG that gives the same results to every query, for tests that are about what happens after the search."""

CONFIG = {
    "categories": ["general", "news", "images", "videos"],
    "engines": [
        {"name": "atlas", "categories": ["general"], "enabled": True, "time_range_support": True},
        {"name": "gazette", "categories": ["news"], "enabled": False, "time_range_support": True},
    ],
    "plugins": [{"name": "calculator", "enabled": True}],
    "locales": {"en": "English"},
    "default_locale": "",
    "default_theme": "simple",
    "safe_search": 0,
    "limiter": {"enabled": False},
    "version": "2026.1",
}


def listing(urls, **extras):
    """Routes for a Site. Each result's snippet is `Snippet N`, unless it is given as a dictionary."""
    results = [
        {"title": f"Result {n}", "content": f"Snippet {n}", "score": 1 / n, "engines": ["atlas"], "category": "general"}
        | (url if isinstance(url, dict) else {"url": url})
        for n, url in enumerate(urls, 1)
    ]

    def search(asked):
        return {"results": results if asked.query.get("pageno", "1") == "1" else [], **extras}

    return {"/search": search, "/config": CONFIG, "/autocompleter": lambda asked: [asked.query["q"], ["frost map"]]}
