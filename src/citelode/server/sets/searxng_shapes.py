"""Results in the shapes that mcp-searxng gives them."""

import re
from typing import Any

from citelode.core.output import as_json
from citelode.search.providers.searxng.capabilities import Capabilities
from citelode.search.results import Hit, Infobox, Search

_OUR_LABEL = re.compile(r"(?i)---|(?:title|description|url|note|direct answer|infobox) ?:")
_INFOBOX_NAMES = {"title": "infobox", "url": "id", "text": "content", "image": "img_src", "links": "urls"}


def search_text(search: Search, *, full: bool) -> str:
    results = "\n\n".join(_hit_text(hit, full=full) for hit in search.hits)
    if not results:
        results = f'No results found for "{search.query}". Try other words, or fewer filters.'
    preamble = _preamble(search)
    if full and preamble:
        return "\n\n".join([*preamble, "---", results])
    return results


def search_json(search: Search, *, full: bool) -> str:
    if not full:
        results = [{"title": hit.title, "url": hit.url, "content": hit.snippet} for hit in search.hits]
        return as_json({"results": results})
    reply: dict[str, Any] = {
        "query": search.query,
        "results": [_hit_json(hit) for hit in search.hits],
        "answers": [{"answer": answer.text, "url": answer.url or None} for answer in search.answers],
        "corrections": search.corrections,
        "infoboxes": [_infobox_json(infobox) for infobox in search.infoboxes],
        "suggestions": search.suggestions,
        "unresponsive_engines": search.unresponsive_engines,
    }
    if search.html_fallback:
        reply["sourceFormat"] = "html"
    if search.notes:
        reply["warnings"] = search.notes
    return as_json(reply)


def instance_info(capabilities: Capabilities, *, engines: bool) -> dict[str, Any]:
    info: dict[str, Any] = {"available": bool(capabilities.reachable)}
    if capabilities.unreachable:
        info["instancesUnreachable"] = [
            {"sourceUrl": instance.url, "message": instance.error} for instance in capabilities.unreachable
        ]
    if not capabilities.reachable:
        info["message"] = "No instance gave its /config. Searching may still work."
        return info

    facts = capabilities.to_dict()
    info["instancesReachable"] = [instance.url for instance in capabilities.reachable]
    for name in ("categories", "defaults", "locales", "plugins"):
        info[name] = facts[name]
    if engines:
        by_state = _without_empty({"enabled": facts["engines"], "disabled": facts.get("disabled_engines")})
        info["engines"] = {
            reach: {state: names[reach] for state, names in by_state.items()} for reach in ("common", "available")
        }
    return info


def _preamble(search: Search) -> list[str]:
    """The paragraphs that stand above the results."""
    paragraphs = [
        "\n".join(f"Note: {note}" for note in search.notes),
        "\n".join(f"Direct answer: {answer.text}" for answer in search.answers),
        "\n".join(f'Spelling correction: did you mean "{correction}"?' for correction in search.corrections),
    ]
    if search.suggestions:
        paragraphs.append("Suggestions: " + ", ".join(search.suggestions))
    paragraphs += [_infobox_text(infobox) for infobox in search.infoboxes]
    return [paragraph for paragraph in paragraphs if paragraph]


def _hit_text(hit: Hit, *, full: bool) -> str:
    fields = {"Title": hit.title, "Description": hit.snippet, "URL": hit.url}
    if full:
        details = {
            "Relevance Score": None if hit.score is None else f"{hit.score:.3f}",
            "Engines": ", ".join(hit.engines),
            "Category": hit.category,
            "Published Date": hit.date,
            "Thumbnail": hit.thumbnail,
            "Image Source": hit.image,
        }
        fields |= _without_empty(details)
    return "\n".join(f"{label}: {value}" for label, value in fields.items())


def _hit_json(hit: Hit) -> dict[str, Any]:
    fields: dict[str, Any] = {"url": hit.url, "title": hit.title, "content": hit.snippet}
    if hit.score is not None:
        fields["score"] = hit.score
    details = {
        "engine": hit.engines[0] if hit.engines else None,
        "engines": hit.engines,
        "category": hit.category,
        "publishedDate": hit.date,
        "thumbnail": hit.thumbnail,
        "img_src": hit.image,
        "resolution": f"{hit.width}x{hit.height}" if hit.width else None,
        "author": hit.author,
        "length": hit.duration,
        "iframe_src": hit.embed,
        "source": hit.source,
    }
    return fields | _without_empty(details)


def _infobox_text(infobox: Infobox) -> str:
    lines = [infobox.text] if infobox.text else []
    lines += [f"{title}: {url}" for title, url in infobox.links]
    # These are the only lines that a provider's text begins, so they must not pass for a result's.
    lines = [f"\\{line}" if _OUR_LABEL.match(line) else line for line in lines]
    return "\n".join([f"Infobox: {infobox.title}", *lines])


def _infobox_json(infobox: Infobox) -> dict[str, Any]:
    return {_INFOBOX_NAMES.get(name, name): value for name, value in infobox.to_dict().items()}


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
