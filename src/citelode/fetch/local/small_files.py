"""Read the small files that describe others, such as a `.gitignore` or a `package.json`."""

from pathlib import Path


def text_of(path: Path) -> str:
    """A file's text, or "" if it cannot be had. A pipe in its place would block for ever."""
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except (OSError, ValueError):  # the latter for a null byte in the path
        return ""
