"""Finding an installed package, and nothing beside it."""

import json
from pathlib import Path

import pytest

from citelode import RefusedError, UsageError
from citelode.fetch.libraries.project import Project
from support.projects import environment, npm_install, pip_install, with_millstone, write

INDEX = {"index.js": "exports.sift = function () {}"}


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "work" / "app", {"main.py": "print('the project itself')"})


def labels(project, name, *active):
    return [package.label for package in Project(project, active).library(name)]


def file_names(project, name):
    return sorted(path.name for path in Project(project).library(name)[0].files)


@pytest.mark.parametrize(
    "name", ["mill-stone", "Mill_Stone", "millstone", "millstone.Sieve", "pypi:millstone", " mill-stone[fast]>=1.2"]
)
def test_a_python_package_goes_by_its_distributions_name_or_its_imports(project, name):
    with_millstone(project)
    assert labels(project, name) == ["mill-stone 1.4.2"]


@pytest.mark.parametrize("layout", ["lib/python3.13/site-packages", "Lib/site-packages"])
def test_the_projects_environment_comes_before_the_active_one(project, tmp_path, layout):
    active = tmp_path / "active"
    for name in ("mill-stone", "sack"):
        pip_install(environment(active, layout), name, "9.0", {f"{name}.py": ""})
    assert labels(project, "mill-stone", active) == ["mill-stone 9.0"]
    with_millstone(project)
    assert labels(project, "mill-stone", active) == ["mill-stone 1.4.2"]
    assert labels(project, "sack", active) == ["sack 9.0"]


def test_packages_that_share_a_namespace_are_told_apart_and_stubs_come_along(project):
    site_packages = environment(project / ".venv")
    pip_install(site_packages, "guild-rye", "1.0", {"guild/rye/__init__.py": ""})
    pip_install(site_packages, "guild-oats", "2.0", {"guild/oats/__init__.py": ""})
    pip_install(site_packages, "types-guild-oats", "2.0.7", {"guild-stubs/oats/__init__.pyi": ""})
    assert labels(project, "guild.oats") == ["guild-oats 2.0", "types-guild-oats 2.0.7"]


def test_a_name_in_both_ecosystems_needs_its_prefix(project):
    pip_install(environment(project / ".venv"), "sack", "1.0", {"sack.py": ""})
    npm_install(project / "node_modules/sack", "sack", "3.0.0", INDEX)
    with pytest.raises(UsageError, match="pypi:sack or npm:sack"):
        labels(project, "sack")
    assert [labels(project, name) for name in ("pypi:sack", "npm:sack@3")] == [["sack 1.0"], ["sack 3.0.0"]]


def test_a_library_that_is_not_installed_gets_the_near_names(project):
    with pytest.raises(UsageError, match="no Python environment and no node_modules"):
        labels(project, "sack")
    with_millstone(project)
    with pytest.raises(UsageError, match=r"milstone is not installed .* like it: mill-stone\."):
        labels(project, "milstone")


def test_under_pnpm_declarations_come_with_their_own_versions(project):
    def install(name, version, files=INDEX, **manifest):
        store = project / "node_modules/.pnpm" / f"{name.replace('/', '+')}@{version}" / "node_modules"
        return npm_install(store / name, name, version, files, **manifest)

    def link(place, target):
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(target)

    link(project / "node_modules/@guild/mill", install("@guild/mill", "4.1.0"))
    link(project / "node_modules/sack", install("sack", "1.9.0"))
    types = install("@types/guild__mill", "4.0.8", dependencies={"@types/sack": "*", "@types/node": "*"})
    link(project / "node_modules/@types/guild__mill", types)
    link(types.parent / "sack", install("@types/sack", "2.0.0"))
    link(types.parent / "node", install("@types/node", "22.0.0"))
    assert labels(project, "@guild/mill/wheel") == [
        "@guild/mill 4.1.0",
        "@types/guild__mill 4.0.8",
        "@types/sack 2.0.0 (may not fit the installed sack 1.9.0)",
    ]
    for package in Project(project).library("@guild/mill"):
        assert Project(project).library_with(package.files[0])


def test_a_workspace_has_its_packages_at_its_top_and_may_link_to_its_members(project):
    top = write(project.parent, {"package.json": "{}"})
    npm_install(top / "node_modules/sack", "sack", "3.0.0", INDEX)
    (top / "node_modules/ui").symlink_to(npm_install(top / "ui", "ui", "0.1.0", INDEX))
    assert labels(project, "sack") == ["sack 3.0.0"]
    with pytest.raises(RefusedError):
        labels(project, "ui")
    (top / "package.json").write_text(json.dumps({"workspaces": ["app", "ui"]}))
    assert labels(project, "ui") == ["ui 0.1.0"]
    (project / ".git").mkdir()
    with pytest.raises(UsageError, match="not installed"):
        labels(project, "sack")


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_opens_its_packages_folder_and_no_more(project, style):
    write(project, {"sack/__init__.py": "", "sack/tie.py": "", "other/__init__.py": "", "notes.md": "Private"})
    files = {"_sack.pth": f"{project}\n"}
    if style == "finder":
        mapping = f"MAPPING: dict[str, str] = {{'sack': {str(project / 'sack')!r}}}"
        files = {"__editable__.sack.pth": "import __editable___sack_finder", "__editable___sack_finder.py": mapping}
    info = pip_install(environment(project / ".venv"), "sack", "0.1", files)
    write(info, {"direct_url.json": '{"dir_info": {"editable": true}}'})
    assert file_names(project, "sack") == ["METADATA", "__init__.py", "tie.py"]
    assert Project(project).library_with(project / "sack/tie.py")
    assert not Project(project).library_with(project / "main.py")


@pytest.mark.parametrize("target", ["home", "elsewhere", "project"])
def test_a_link_or_a_pth_file_that_a_repository_brought_leads_nowhere_else(project, tmp_path, monkeypatch, target):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    folder = npm_install(project if target == "project" else tmp_path / target, "sack", "1.0.0", INDEX)
    (project / "node_modules").mkdir()
    (project / "node_modules/sack").symlink_to(folder)
    pip_install(environment(project / ".venv"), folder.name, "1.0", {"a.pth": f"{folder.parent}\n"})
    for name in ("npm:sack", f"pypi:{folder.name}"):
        with pytest.raises(RefusedError, match="outside the project"):
            labels(project, name)
    assert not Project(project).library_with(project / "node_modules/sack/index.js")


def test_a_linked_node_modules_or_site_packages_is_no_store(project, tmp_path):
    npm_install(tmp_path / "elsewhere/sack", "sack", "1.0.0", INDEX)
    (project / "node_modules").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(RefusedError):
        labels(project, "sack")
    pip_install(tmp_path / "elsewhere", "rye", "1.0", {"rye.py": ""})
    site_packages = environment(project / ".venv")
    site_packages.rmdir()
    site_packages.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="not installed"):
        labels(project, "rye")


def test_a_packages_files_are_only_its_own_plain_ones(project, tmp_path):
    outside = write(tmp_path, {"diary.md": "Private"}) / "diary.md"
    listed = ["../../../../main.py", str(outside), "millstone/linked.md", "millstone/.env", "millstone/key.pem"]
    site_packages = with_millstone(project, also_listed=[*listed, "millstone/tests/test_a.py", "millstone/gone.py"])
    write(site_packages / "millstone", {".env": "A=1", "key.pem": "x", "tests/test_a.py": ""})
    (site_packages / "millstone/linked.md").symlink_to(outside)
    assert file_names(project, "millstone") == ["METADATA", "__init__.py", "_sieve.py", "_wheel.py"]


@pytest.mark.parametrize("name", ["../app", "..", "/etc", "npm:../../work", "@types/..", "a\0b", "npm:"])
def test_a_name_is_never_a_path(project, name):
    with_millstone(project)
    npm_install(project, "app", "1.0.0", INDEX)
    npm_install(project / "node_modules/@types/sack", "@types/sack", "1.0.0", INDEX)
    with pytest.raises(UsageError, match="not installed"):
        labels(project, name)
