"""The real pages and questions in the user's data folder."""

import functools
import gzip
import json
from pathlib import Path
from typing import Any


class Data:
    def __init__(self, folder: Path, manuals: Path = Path()) -> None:
        self.folder = folder
        self.manuals = manuals
        """The folder of HTML manuals that `manual_questions` are about."""

    @functools.cached_property
    def rows(self) -> dict[str, dict[str, Any]]:
        """Each page's labels, by its name."""
        return {row["id"]: row for row in _rows(self.folder / "pages" / "truth.jsonl")}

    @functools.cached_property
    def urls(self) -> dict[str, str | None]:
        """Each page's original address, by its name."""
        return {name: row["url"] for name, row in self.rows.items()}

    @functools.cached_property
    def families(self) -> dict[str, list[str]]:
        """The pages' names, by the collection that they come from, which a name has before its first hyphen."""
        families: dict[str, list[str]] = {}
        for name in self.rows:
            families.setdefault(name.partition("-")[0], []).append(name)
        return families

    @functools.cached_property
    def questions(self) -> list[dict[str, Any]]:
        """Each with its `question` and the `page_ids` of ten pages."""
        return _rows(self.folder / "questions" / "technical.jsonl")

    @functools.cached_property
    def manual_questions(self) -> list[dict[str, Any]]:
        """Each with its `question`, `kind`, `files`, `front` page, and the `needs` of a complete answer."""
        return _rows(self.folder / "sites" / "questions.jsonl")

    def path(self, name: str) -> Path:
        return self.folder / "pages" / "pages" / f"{name}.html.gz"

    def page(self, name: str) -> bytes:
        return gzip.decompress(self.path(name).read_bytes())


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
