"""A package's files, read as a reference manual."""

import pytest

from citelode.fetch.libraries.index import build_index
from citelode.fetch.libraries.project import Project
from support.projects import environment, npm_install, pip_install


def entries_of(project):
    """The Markdown of each entry that is no stretch of source, by name; and the source, under the key None."""
    index = build_index(Project(project).library("mill"))
    rows = [row for row in index.rows if row.path not in index.documents]
    entries = {row.entry.name: index.page_of(row).markdown for row in rows if not row.entry.is_source}
    return entries | {None: [index.page_of(row).markdown for row in rows if row.entry.is_source]}


@pytest.fixture
def python(tmp_path):
    def read(**modules):
        files = {
            f"mill/{name.replace('init', '__init__')}.py".replace("_stub.py", ".pyi"): text
            for name, text in modules.items()
        }
        pip_install(environment(tmp_path / ".venv"), "mill", "1.0", files)
        return entries_of(tmp_path)

    return read


@pytest.fixture
def npm(tmp_path):
    def read(files):
        npm_install(tmp_path / "node_modules/mill", "mill", "1.0.0", files)
        return entries_of(tmp_path)

    return read


def test_a_name_is_the_shortest_that_users_can_import(python):
    entries = python(
        init="from .api import *\nfrom ._core import Stone as Millstone",
        api="from ._core import Wheel\n__all__ = ['Wheel']",
        _core="class Wheel:\n    def turn(self): ...\nclass Stone: ...\nclass Cog:\n    'Internal.'",
        tools="from ._core import Cog\ndef oil(): ...",
    )
    assert entries.keys() == {
        "mill.Wheel",
        "mill.Wheel.turn",
        "mill.Millstone",
        "mill._core.Cog",
        "mill.tools.oil",
        None,
    }


def test_a_class_has_its_fields_its_constructor_and_an_item_for_each_parameter(python):
    source = '''
        class Sieve(Tool):
            """Separates bran, as :class:`~.tools.Fan` does.

            Args:
                mesh (int): Threads per inch,
                    up to ``400``.
                dry: Whether to dry first.

            >>> Sieve(60)
            <Sieve>
            """
            #: What it is woven of.
            cloth: str = "silk"

            def __init__(self, mesh: int = 60):
                self.mesh = mesh
    '''
    entries = python(init=source)
    assert entries["mill.Sieve"] == (
        "# mill.Sieve\n\n```python\nclass Sieve(Tool):\n"
        "    def __init__(self, mesh: int = 60):\n```\n\nSeparates bran, as :class:`~.tools.Fan` does.\n\nArgs:\n\n"
        "- mesh (int): Threads per inch,\n  up to ``400``.\n\n- dry: Whether to dry first.\n\n"
        "```python\n>>> Sieve(60)\n<Sieve>\n```"
        '\n\n- `cloth: str = "silk"`'
    )
    assert entries["mill.Sieve.cloth"].endswith("What it is woven of.")


def test_a_long_signatures_parameters_can_be_quoted_one_by_one(python):
    parameters = "".join(f"    stone_{number}: bool = False,\n" for number in range(16))
    entry = python(init=f'def grind(\n{parameters}    **more,\n) -> Meal:\n    "Grinds."')["mill.grind"]
    assert "def grind(…) -> Meal:\n```\n\nGrinds.\n\n- `stone_0: bool = False`\n" in entry
    assert entry.endswith("- `**more`")


def test_a_stubs_overloads_get_the_modules_docstring_and_very_many_are_cut(python):
    overloads = "".join(f"@overload\ndef weigh(sack: Kind{number}) -> int: ...\n" for number in range(9))
    entry = python(init_stub=overloads, init='def weigh(sack):\n    "Gives kilograms."')["mill.weigh"]
    assert entry.count("@overload") == 6
    assert entry.endswith("Gives kilograms.")


def test_docstrings_that_decorators_build_or_annotations_hold_are_found(python):
    source = '''
        _shared["dry"] = """
        Dries the grain in the kiln, at a heat that is low enough to leave it fit for sowing.
        """
        @Appender(_shared["dry"] % names)
        def dry(): ...

        def sift(mesh: Annotated[int, Doc("Threads per inch.")] = 60): ...

        class Sack:
            size: Annotated[int, Doc("In kilograms.")] = 25
    '''
    entries = python(init=source)
    assert entries["mill.dry"].endswith("fit for sowing.")
    assert entries["mill.sift"].endswith("def sift(…):\n```\n\n- `mesh: int = 60`: Threads per inch.")
    assert entries["mill.Sack.size"].endswith("size: int = 25\n```\n\nIn kilograms.")


def test_constants_aliases_deprecations_and_errors_are_in_reach_and_licences_are_not(python):
    source = '''
        """Copyright the Guild."""
        # Licensed under the sack licence.
        Grain = Literal["rye", "oats"]
        _MAX_SACKS = 40

        @deprecated("Use weigh.")
        def heft(sacks):
            raise ValueError("too many sacks")
    '''
    entries = python(init=source)
    assert 'Literal["rye", "oats"]' in entries["mill.Grain"]
    assert "_MAX_SACKS = 40" in entries["mill._MAX_SACKS"]
    assert '@deprecated("Use weigh.")' in entries["mill.heft"]
    assert entries[None] == ['# mill.heft\n\n```python\nraise ValueError("too many sacks")\n```']
    assert "Guild" not in str(entries)
    assert "licence" not in str(entries)


def test_a_module_that_this_python_cannot_parse_is_source_in_stretches(python):
    lines = "".join(f"sack_{number} = grind(grain)\n" for number in range(500))
    stretches = python(init="def sift[[T]](): ...\n" + lines)[None]
    assert max(map(len, stretches)) < 1300
    assert "".join(stretches).count("grind(grain)") == 500


def test_declarations_have_an_entry_for_each_member_with_its_doc_comment(npm):
    declarations = """
        /*! Copyright the Guild */
        declare namespace mill {
            interface Options {
                /**
                 * Threads per inch.
                 * @default 60
                 * @example
                 * sift({ mesh: 90 })
                 */
                mesh?: number;
                dry: boolean;
            }
        }
        /** Gives kilograms. */
        export declare function weigh(sack: Sack): number;
        export declare function weigh(sacks: Array<{ of: "rye" }>): number[];
        export type Grain = "rye" | "oats";
    """
    entries = npm({"index.d.ts": declarations})
    assert entries["Options"].endswith("interface Options\n```\n\n- `mesh?: number`\n- `dry: boolean`")
    assert entries["Options.mesh"].endswith("Threads per inch.\n\n- @default 60\n\n```\nsift({ mesh: 90 })\n```")
    assert entries["weigh"].count("function weigh") == 2
    assert entries["weigh"].endswith("Gives kilograms.")
    assert '"rye" | "oats"' in entries["Grain"]
    assert "Guild" not in str(entries)


def test_plain_javascript_has_entries_and_its_errors_are_in_reach(npm):
    source = """
        /** Sifts a sack. */

        Mill.prototype.sift = function (sack) {
          throw new Error("the gauze is torn");
        };
        // sift(old);
        exports.weigh = (sack) => { return 25; };
    """
    entries = npm({"lib/mill.js": source})
    assert entries["Mill.sift"].endswith("function (sack)\n```\n\nSifts a sack.")
    assert entries["weigh"].endswith("```")
    assert '# Mill.sift\n\n```javascript\nthrow new Error("the gauze is torn");\n```' in entries[None]


def test_copies_of_the_code_stay_out(npm):
    def code(name):
        return f"/** Sifts. */\nfunction {name}() {{}}\n"

    copies = ["dist/mill.js", "esm/lib/mill.js", "lib/mill.mjs", "lib/mill.min.js", "test/mill.js"]
    files = {name: code(f"copy{number}") for number, name in enumerate(copies)}
    files |= {"lib/mill.js": code("sift"), "lib/packed.js": code("packed").replace("\n", " ") * 40}
    assert npm(files).keys() == {"sift", None}


def test_a_package_with_only_built_code_has_one_copy_of_that(npm):
    files = {f"dist/{kind}/mill.js": f"/** Sifts. */\nfunction sift_{kind}() {{}}" for kind in ("cjs", "esm")}
    assert len(npm(files).keys() - {None}) == 1
