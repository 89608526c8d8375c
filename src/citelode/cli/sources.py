"""Patterns such as `docs/*.md`, among the files that a command reads.

A Unix shell turns `--from docs/*.md` into `--from docs/a.md docs/b.md`, and click would take the second file for a
word of the question. Windows' shells leave the pattern to the program.
"""

import glob
import itertools
import os
import sys
from pathlib import PurePath

import click

_OPTION = "--from"


def expand_patterns(context: click.Context, parameter: click.Parameter, sources: tuple[str, ...]) -> tuple[str, ...]:
    """On Windows, replace each pattern with its files. An address, or a pattern that matches none, stays as typed."""
    expanded: list[str] = []
    for source in sources:
        # `os.path` never raises, whatever the text.
        is_pattern = sys.platform == "win32" and "//" not in source and not os.path.exists(source)  # noqa: PTH110
        matches = glob.glob(os.path.expanduser(source), recursive=True) if is_pattern else []  # noqa: PTH111, PTH207
        expanded += sorted(matches) or [source]
    return tuple(expanded)


class CommandWithSources(click.Command):
    """A command whose `--from` also takes the sources that stand right after its value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _with_each_source_flagged(args))


def _with_each_source_flagged(words: list[str]) -> list[str]:
    for position, word in enumerate(words[:-1]):
        if word == "--":
            break
        if word == _OPTION:
            first, *following = words[position + 1 :]
            others = _further_sources(first, following)
            flagged = [f"{_OPTION}={source}" for source in (first, *others)]
            return words[:position] + flagged + _with_each_source_flagged(following[len(others) :])
    return words


def _further_sources(first: str, following: list[str]) -> list[str]:
    sources = list(itertools.takewhile(_is_source, following))
    if len(sources) == len(following):
        return sources
    next_word = following[len(sources)]
    if next_word.startswith("-") or " " in next_word:
        return sources
    # An unquoted question follows, and it may open with a file's name: `--from notes.md setup.py does what`.
    return list(itertools.takewhile(lambda source: _could_share_a_pattern(first, source), sources))


def _is_source(word: str) -> bool:
    if word.startswith(("http://", "https://")):
        return " " not in word
    return not word.startswith("-") and os.path.exists(word)  # noqa: PTH110 (Path.exists raises on a long question)


def _could_share_a_pattern(first: str, other: str) -> bool:
    first_path = PurePath(first)
    other_path = PurePath(other)
    if first_path.suffix and first_path.suffix == other_path.suffix:
        return True
    return first_path.parent == other_path.parent != PurePath()
