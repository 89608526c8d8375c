"""Choose the files of a package that are worth reading: its documents, and one copy of its code."""

import re
from os.path import getsize
from pathlib import Path

from citelode.fetch.libraries.package import Package

LANGUAGE_BY_SUFFIX = dict.fromkeys((".py", ".pyi"), "python")
LANGUAGE_BY_SUFFIX |= dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript")
LANGUAGE_BY_SUFFIX |= dict.fromkeys((".ts", ".mts", ".cts", ".tsx"), "typescript")

_DOCUMENT = re.compile(r".*\.(?:md|mdx|markdown|rst)|(?:readme|change\w*|history|news)(?:\.txt)?|metadata|pkg-info")
_NOT_ABOUT_ITS_USE = re.compile(
    r"licen[sc]e|copying|notice|authors|contribut|code.of.conduct|security\.md|third.?party"
)
_BUILD_FOLDER = re.compile(r"(?:dist|build|bundles?|f?esm?\d*|_?[cm]js|_esm|commonjs|umd|amd|ts\d[\d.]*)(?:[-_.]\w+)?")
_BUNDLE = re.compile(r"[.-](?:min|umd|bundle|global|iife|production|profiling|test|spec)\.")
_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")
_MIN_SOURCE_SHARE = 0.2  # of the built code's size. Less is only the entry points that lead to it.


def documents_of(package: Package) -> list[Path]:
    names = ((path, path.name.lower()) for path in package.files)
    return [path for path, name in names if _DOCUMENT.fullmatch(name) and not _NOT_ABOUT_ITS_USE.search(name)]


def code_of(package: Package) -> list[Path]:
    """Declarations come first, since they have the fullest signatures."""
    if package.ecosystem == "pypi":
        return [path for path in package.files if LANGUAGE_BY_SUFFIX.get(path.suffix) == "python"]
    scripts = [path for path in package.files if LANGUAGE_BY_SUFFIX.get(path.suffix, "python") != "python"]
    scripts = [path for path in scripts if not _BUNDLE.search(path.name) and "test" not in _folders_of(path, package)]
    built = {path for path in scripts if any(map(_BUILD_FOLDER.fullmatch, _folders_of(path, package)))}

    # `dist/esm/a.mjs`, `dist/cjs/a.js` and `src/a.ts` are one file.
    copies: dict[tuple[object, ...], Path] = {}
    for path in sorted(scripts, key=lambda path: (path in built, len(path.suffix), len(path.parts))):
        folders = [name for name in _folders_of(path, package) if not _BUILD_FOLDER.fullmatch(name) and name != "src"]
        copies.setdefault((bool(_DECLARATIONS.search(path.name)), *folders, path.name.removesuffix(path.suffix)), path)
    declarations, source, bundles = [], [], []
    for (is_declarations, *_), path in copies.items():
        if is_declarations:
            declarations.append(path)
        elif path in built:
            bundles.append(path)
        else:
            source.append(path)
    has_source = source and sum(map(getsize, source)) >= _MIN_SOURCE_SHARE * max(map(getsize, bundles), default=0)
    return declarations + source + ([] if has_source else bundles)


def _folders_of(path: Path, package: Package) -> tuple[str, ...]:
    return path.parent.parts[len(package.folder.parts) :]
