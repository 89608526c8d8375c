"""Asking an installed library."""

import json
import re

import pytest

from citelode import RefusedError, UsageError
from support.projects import MILLSTONE, environment, npm_install, pip_install, with_millstone

pytestmark = pytest.mark.anyio

MESH = "What is the default mesh of the sieve?"
KILN = "How hot may the kiln be when drying barley?"


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "app"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def web(connect, project):
    return connect(files=False)


def manual_page(text):
    return f"<html><head><title>Kiln</title></head><body><main><h1>Drying barley</h1><p>{text}</p></main></body></html>"


def with_manual(site, project, *versions):
    for version, degrees in versions:
        site.add(f"/en/{version}/", manual_page(f"When drying barley, the kiln may be {degrees} degrees hot at most."))
    with_millstone(project, fields=f"Project-URL: Documentation, {site.url}/en/latest/\n")


async def test_a_source_line_has_the_package_its_version_the_file_and_the_line(web, project):
    with_millstone(project)
    evidence = await web.deep_search(MESH, library="millstone")
    assert evidence.verdict == "answered"
    assert re.match(
        r"\[1\] mill-stone 1\.4\.2 · \.venv.*millstone._sieve\.py#L5\n> # millstone\.Sieve\n", str(evidence)
    )
    assert "The default mesh is 60." in str(evidence)


async def test_private_names_with_no_documentation_do_not_crowd_out_the_answer(web, project):
    constants = "".join(f"DEFAULT_MESH_OF_SIEVE_{number} = {number}\n" for number in range(40))
    pip_install(environment(project / ".venv"), "millstone", "1.4.2", MILLSTONE | {"millstone/_tables.py": constants})
    printed = str(await web.deep_search(MESH, library="millstone"))
    assert "The default mesh is 60." in printed
    assert "_tables.py" not in printed


@pytest.mark.parametrize(
    ("question", "wanted", "place"),
    [
        (MESH, "The default mesh is 60.", "_sieve.py#L5"),
        ("ValueError: the gauze would clog at once", "if mesh > MAX_MESH:", "_sieve.py#L13"),
        ("Where should I keep flour?", "cool, dry loft", "METADATA#L9"),
    ],
)
async def test_read_page_opens_what_was_cited_with_the_same_offsets(web, project, question, wanted, place):
    with_millstone(project)
    source = (await web.deep_search(question, library="millstone")).sources[0]
    assert source.url.endswith(place)
    reading = await web.read(source.url)
    assert wanted in str(reading)
    start, end = source.passages[0].spans[0]
    assert reading.page.markdown[start:end].split()[-1] in source.passages[0].text
    assert wanted in str(await web.read(source.url.partition("#")[0]))


async def test_a_name_that_this_version_lacks_is_said_to_be_missing_until_an_upgrade_brings_it(web, project):
    site_packages = with_millstone(project)
    question = "What does winnow_chaff do?"
    before = await web.deep_search(question, library="millstone")
    assert before.verdict != "answered"
    assert "`winnow_chaff` is not in mill-stone 1.4.2" in before.verdict_line

    newer = {"millstone/fan.py": 'def winnow_chaff():\n    """Blows the chaff off the grain, with a fan."""'}
    pip_install(site_packages, "mill-stone", "2.0.0", MILLSTONE | newer)
    after = await web.deep_search(question, library="millstone")
    assert after.sources[0].title == "mill-stone 2.0.0"
    assert "Blows the chaff" in str(after)


async def test_a_name_is_not_called_missing_because_likelier_entries_crowded_it_out(web, project):
    site_packages = with_millstone(project)
    crowd = "".join(
        f'def dry_{number}():\n    """Dry damp barley in the kiln, way {number}."""\n' for number in range(80)
    )
    buried = "def _log():\n" + "    step = next(steps)\n" * 200 + "    return hopper_depth\n"
    pip_install(site_packages, "mill-stone", "1.4.2", {"millstone/kiln.py": crowd, "millstone/log.py": buried})
    assert not (await web.deep_search("Dry damp barley kiln hopper_depth", library="millstone")).missing_terms


async def test_declarations_are_cited_at_their_own_version(web, project):
    npm_install(project / "node_modules/sieve", "sieve", "1.2.0", {"index.js": "module.exports = run;"})
    declarations = (
        "interface Options {\n  /** The mesh of the sieve, in threads. The default is 60. */\n  mesh?: number\n}"
    )
    npm_install(project / "node_modules/@types/sieve", "@types/sieve", "2.0.1", {"index.d.ts": declarations})
    source = (await web.deep_search(MESH, library="sieve")).sources[0]
    assert source.title == "@types/sieve 2.0.1 (may not fit the installed sieve 1.2.0)"
    assert source.url.endswith("index.d.ts#L3")


async def test_an_answer_in_the_package_sends_no_request(connect, site, project):
    with_manual(site, project, ("latest", 80))
    await connect(searxng_urls=site.url).deep_search(MESH, library="millstone")
    assert not site.requests


async def test_the_documentation_site_is_read_at_the_installed_version_and_no_provider_is_asked(
    connect, serve, project
):
    site, provider = serve(), serve()
    with_manual(site, project, ("latest", 80), ("1.4", 65))
    evidence = await connect(searxng_urls=provider.url).deep_search(KILN, library="millstone", expect="Secret guess.")
    assert "65 degrees" in str(evidence)
    assert "80 degrees" not in str(evidence)
    assert "May not be" not in str(evidence)
    assert not provider.requests
    assert not re.search("barley|guess", str(site.requests), re.IGNORECASE)


async def test_a_site_of_another_version_is_marked_and_cannot_answer_for_a_missing_name(web, site, project):
    with_manual(site, project, ("latest", 80))
    assert (await web.deep_search(KILN, library="millstone")).sources[0].title == "May not be for 1.4.2: Drying barley"
    site.add("/en/latest/", manual_page("The winnow_chaff function blows the chaff off the grain."))
    evidence = await web.deep_search("What does winnow_chaff do?", library="millstone")
    assert "`winnow_chaff` is not in mill-stone 1.4.2" in evidence.verdict_line
    assert "Another version may have it" in str(evidence)


async def test_a_site_that_cannot_be_reached_costs_only_a_note(connect, site, project):
    with_manual(site, project)
    evidence = await connect(allow_private="").deep_search(
        "How fine is the sieve for barley kilns?", library="millstone"
    )
    assert any(note.startswith("Not read: its documentation at") for note in evidence.notes)
    assert not site.requests


async def test_only_a_packages_own_files_open_without_files(web, project):
    site_packages = with_millstone(project)
    (project / "notes.md").write_text("Private")
    (site_packages / "stray.py").write_text("Private")
    for path in ("notes.md", site_packages / "stray.py", site_packages / "millstone/../../../../../notes.md"):
        with pytest.raises(RefusedError):
            await web.read(str(path))


async def test_a_library_goes_with_neither_urls_nor_sites(web, project):
    for arguments in ({"urls": ["http://127.0.0.1:1/"]}, {"sites": ["127.0.0.1:1"]}):
        with pytest.raises(UsageError, match="library"):
            await web.deep_search(MESH, library="millstone", **arguments)


async def test_local_text_reaches_no_store(connect, project, tmp_path):
    with_millstone(project)
    web = connect()
    evidence = await web.deep_search(MESH, library="millstone")
    await web.read(evidence.sources[0].url)
    await web.aclose()
    assert "mesh" in json.dumps(evidence.to_dict())
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file() and b"mesh" in path.read_bytes()]
