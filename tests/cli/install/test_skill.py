"""`citelode install skill` writes a valid skill, whose examples work."""

import re
import shlex

import pytest
import yaml

from citelode import Settings
from citelode.cli.install.skill import skill_text
from support.listing import listing
from support.programs import citelode

MODEL_DIR = Settings.from_environment().model_dir
EXAMPLES = re.findall(r"(?m)^citelode (.*)$", skill_text())
GUIDE = """<html><title>Guide</title><main><h1>Guide</h1>
<h2>Retries</h2><p>Retries are configured with max_retries, which is 3 unless you set it.</p>
<h2>Locking</h2><p>To skip locked rows, pass skip_locked=True to select_for_update().</p>
<h2>zstd</h2><p>The default compression level of zstd is 3.</p>
<h2>xz</h2><p>By default, xz uses level 6 as its compression level.</p>
<h2>Connection pooling</h2><p>SQLAlchemy waits 30 seconds for a free connection from the pool.</p></main></html>"""
EXPECTED = {
    "SQLAlchemy": "30 seconds",
    "--parts": "xz uses level 6",
    "--sites": "skip_locked=True",
    "--from": "max_retries",
    "--outline": "## Locking",
    "--section": "which is 3",
    "--find": "which is 3",
    "search": "guide.html",
}


def test_it_is_in_the_agent_skills_format(install):
    _, front_matter, body = install("skill", "--print").stdout.split("---\n", 2)
    fields = yaml.safe_load(front_matter)
    assert fields.keys() == {"name", "description"}
    assert fields["name"] == "citelode"
    assert 0 < len(fields["description"]) <= 1024
    assert len(body) < 4000


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_runs(example, site, tmp_path):
    site.routes |= listing([site.add("/en/3.2/guide.html", GUIDE)])
    for path in ("/en/3.2", "/en/3.2/"):
        site.add(path, '<html><title>Manual</title><a href="/en/3.2/guide.html">Guide to locked rows</a></html>')
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "notes.md").write_text("# Notes\n\nThe office is closed on Sundays.")
    arguments = shlex.split(example.replace("https://docs.example.org", site.url))
    run = citelode(*arguments, cwd=tmp_path, SEARXNG_URL=site.url, CITELODE_MODEL_DIR=MODEL_DIR)
    assert run.returncode == 0, run.stderr
    (expected,) = [text for sign, text in EXPECTED.items() if sign in example]
    assert expected in run.stdout
    if example.startswith("ask"):
        assert run.stdout.startswith("[1] ")


def test_it_goes_where_agents_look_and_comes_out_again(install, home):
    (home / ".claude").mkdir()
    install("skill")
    files = sorted(home.rglob("SKILL.md"))
    assert files == [home / folder / "skills" / "citelode" / "SKILL.md" for folder in (".agents", ".claude")]
    assert files[0].read_text("utf-8") == skill_text()
    assert "already" in install("skill").said

    files[1].write_text("My own words")
    install("skill", "--remove")
    assert [path.read_text() for path in home.rglob("SKILL.md*")] == ["My own words"]
    assert not files[0].parent.exists()
