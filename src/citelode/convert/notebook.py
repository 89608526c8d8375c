"""A Jupyter notebook: its prose, its code, and what the code printed. Pictures are left out."""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

from citelode.convert import markdown, verbatim
from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.core.markdown import fenced
from citelode.core.text import inert, one_line


def convert(document: Document, options: ConvertOptions) -> Conversion:
    """JSON that does not follow the notebook format (nbformat 4) passes through as JSON."""
    try:
        text = "\n\n".join(block for block in _blocks(json.loads(document.text())) if block.strip())
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return verbatim.convert_json(document, options)
    page = markdown.page_of(text, document.url, options)
    return Conversion(dataclasses.replace(page, kind="notebook"))


def _blocks(notebook: Any) -> Iterator[str]:
    language = _language(notebook.get("metadata") or {})
    for cell in notebook["cells"]:
        source = _text(cell.get("source", ""))
        if cell["cell_type"] == "markdown":
            yield source
            continue
        yield _fenced(source, language if cell["cell_type"] == "code" else "")
        yield from map(_output, cell.get("outputs") or ())


def _language(metadata: Any) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
    return one_line(name or "", 30).replace("`", "").lower()


def _output(output: Any) -> str:
    if output.get("output_type") == "error":
        return _fenced(f"{output.get('ename')}: {_text(output.get('evalue', ''))}", "output")
    versions = output.get("data") or {}
    if "text/markdown" in versions:
        return _text(versions["text/markdown"])
    text = _text(output.get("text") or versions.get("text/plain", ""))
    if text.startswith("<") and text.rstrip().endswith(">") and len(versions) > 1:
        # It only names the object that another version draws: <Figure size 640x480>.
        if "text/latex" in versions:
            return _fenced(_text(versions["text/latex"]), "latex")
        if "application/json" in versions:
            return _fenced(json.dumps(versions["application/json"], ensure_ascii=False), "output")
        from citelode.convert.html.page import fragment_to_markdown

        return fragment_to_markdown(_text(versions.get("text/html", "")))
    return _fenced(text, "output")


def _text(lines: str | list[str]) -> str:
    """The format keeps a text whole, or as a list of its lines."""
    return inert("".join(lines))


def _fenced(code: str, language: str) -> str:
    code = code.strip("\n").rstrip()
    return fenced(code, language) if code else ""
