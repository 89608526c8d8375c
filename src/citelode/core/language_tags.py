"""Read a language tag (BCP 47), as pages, providers, locales and people write it."""

import re
from dataclasses import dataclass

_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:[-_](?P<script>[a-z]{4}))?(?:[-_](?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?:\.utf-?8)?(?![^\W_])",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class LanguageTag:
    """A language, with its script and region if known. `str()` spells it as `pt-BR` or `zh-Hant-TW`."""

    language: str
    script: str = ""
    region: str = ""

    def __str__(self) -> str:
        return "-".join(part for part in (self.language, self.script, self.region) if part)


def parse_language_tag(text: str, *, exact: bool = False) -> LanguageTag | None:
    """The tag that `text` begins with, as in `de_DE.UTF-8` or `en-US, fr`. If `exact`, nothing may follow it."""
    text = text.strip()
    tag = _TAG.fullmatch(text) if exact else _TAG.match(text)
    if not tag:
        return None
    language, script, region = tag.groups(default="")
    return LanguageTag(language.lower(), script.title(), region.upper())
