"""The real pages and questions in the user's data folder."""

import functools
import gzip
import json
from pathlib import Path
from typing import Any


class Data:
    def __init__(self, folder: Path, manuals: Path = Path(), project: Path = Path()) -> None:
        self.folder = folder
        self.manuals = manuals
        """The folder of HTML manuals that `manual_questions` are about."""
        self.project = project
        """The folder in which the packages of `library_questions` are installed."""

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
        """Each with its `question`, a `wording` for `expect`, `files`, `front` page, and the `needs` of an answer."""
        questions = _rows(self.folder / "sites" / "questions.jsonl")
        return [each for each in questions if each["needs"] and each["kind"] != "foreign"]

    @functools.cached_property
    def compound_questions(self) -> list[dict[str, Any]]:
        """Like `manual_questions`, with `parts`. Only those whose files are HTML, as the site serves no others."""
        questions = _rows(self.folder / "sites" / "jobs.jsonl")
        return [each for each in questions if all(file.endswith(".html") for file in each["files"])]

    @functools.cached_property
    def library_questions(self) -> list[dict[str, Any]]:
        """Like `manual_questions`, with a `library` in place of the files."""
        return [each for each in _rows(self.folder / "libraries" / "questions.jsonl") if each["needs"]]

    def path(self, name: str) -> Path:
        return self.folder / "pages" / "pages" / f"{name}.html.gz"

    def page(self, name: str) -> bytes:
        return gzip.decompress(self.path(name).read_bytes())


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
