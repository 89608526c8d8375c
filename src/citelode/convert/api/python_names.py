"""Name each entry of a Python package as its users import it: `httpx.Client`, and not `httpx._client.Client`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from citelode.convert.api.python import Module

_MAX_IMPORT_HOPS = 8  # imports may run in a circle

_Definition = tuple[str, str]
"""A module's dotted name, and a name at its top level."""


def name_entries(files: Mapping[PurePath, Module]) -> None:
    """Change the entries in place. Paths count from the folder that Python imports from."""
    _lend_docstrings(list(files.values()))
    package = _Package(files)
    public_names: dict[_Definition, str] = {}
    for definition, name in sorted(package.exports(), key=lambda export: (export[1].count("."), len(export[1]))):
        public_names.setdefault(definition, name)

    for path, module in files.items():
        module_name = _dotted(path)
        for entry in module.entries:
            top, dot, rest = entry.name.partition(".")
            public_name = public_names.get((module_name, top))
            entry.is_public &= bool(public_name) or not _is_private(module_name)
            entry.name = (public_name or f"{module_name}.{top}").rstrip(".") + dot + rest


def _dotted(path: PurePath) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__").replace("-stubs", "")


def _is_private(name: str) -> bool:
    return name.startswith("_") or "._" in name


def _lend_docstrings(modules: list[Module]) -> None:
    """Some packages build docstrings with decorators, from shared strings or from another function's."""
    docs = {entry.name: entry.doc for module in modules for entry in module.entries if entry.doc}
    docs |= {name: text for module in modules for name, text in module.templates.items()}
    for module in modules:
        for entry, names in module.borrowers:
            lent = [module.templates.get(name) or docs.get(name) or docs.get(name.partition(".")[2]) for name in names]
            entry.doc = entry.doc or "\n\n".join(filter(None, lent))


class _Package:
    """The imports between a package's modules. A stub and its module count as one."""

    def __init__(self, files: Mapping[PurePath, Module]) -> None:
        self._defined: dict[str, set[str]] = defaultdict(set)
        self._imports: dict[_Definition, _Definition] = {}
        self._stars: dict[str, list[str]] = defaultdict(list)
        self._offered: list[_Definition] = []
        for path, module in files.items():
            name = _dotted(path)
            is_package = path.stem == "__init__"
            self._defined[name].update(entry.name.partition(".")[0] for entry in module.entries)
            self._stars[name] += [_absolute(path, *star) for star in module.star_imports]
            for alias, (level, source, original) in module.imports.items():
                self._imports[name, alias] = _absolute(path, level, source), original
                if alias in module.exported or (is_package and not module.exported):
                    self._offered.append((name, alias))

    def exports(self) -> Iterator[tuple[_Definition, str]]:
        """Each definition with each public name that it can be imported by."""
        starred = [(module, name) for module in self._stars for name in self._starred(module, _MAX_IMPORT_HOPS, set())]
        own = [(module, name) for module, names in self._defined.items() for name in names]
        for module, name in (*own, *self._offered, *starred):
            if name and not _is_private(f"{module}.{name}"):
                yield self._origin(module, name, _MAX_IMPORT_HOPS) or (module, name), f"{module}.{name}"

    def _starred(self, module: str, hops: int, seen: set[str]) -> Iterator[str]:
        for source in self._stars.get(module, ()) if hops else ():
            if source not in seen:
                seen.add(source)
                yield from self._defined.get(source, ())
                yield from (name for offering, name in self._offered if offering == source)
                yield from self._starred(source, hops - 1, seen)

    def _origin(self, module: str, name: str, hops: int) -> _Definition | None:
        if name in self._defined.get(module, ()):
            return module, name
        imported = self._imports.get((module, name))
        sources = [imported] if imported else [(source, name) for source in self._stars.get(module, ())]
        return next(filter(None, (self._origin(*source, hops - 1) for source in sources if hops)), None)


def _absolute(importer: PurePath, level: int, module: str) -> str:
    if not level:
        return module
    above = importer.parts[: max(len(importer.parts) - level, 0)]
    return ".".join([*above, module]).rstrip(".").replace("-stubs", "")
