"""Jupyter notebooks."""

import json

import pytest

from citelode import extract

OUTPUTS = [
    {"output_type": "stream", "text": ["-31.4\n"]},
    {"output_type": "display_data", "data": {"image/png": "A" * 400, "text/plain": ["<Figure size 640x480>"]}},
    {"output_type": "error", "ename": "KeyError", "evalue": "'fog'", "traceback": ["\x1b[31mlong"]},
]
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# Lows\n", "\n", "See ![a map](attachment:map.png)."]},
        {"cell_type": "code", "source": "# the lowest\nprint(log[0](1))", "outputs": OUTPUTS},
    ],
    "metadata": {"kernelspec": {"language": "python"}},
}


@pytest.mark.parametrize("hints", [{}, {"url": "https://example.org/a.ipynb", "content_type": "application/json"}])
def test_a_notebook_gives_its_prose_code_and_printed_output(hints):
    page = extract(json.dumps(NOTEBOOK, indent=1).encode(), **hints)
    assert (page.title, page.kind) == ("Lows", "notebook")
    assert page.markdown == (
        "# Lows\n\nSee a map.\n\n```python\n# the lowest\nprint(log[0](1))\n```\n\n"
        "```output\n-31.4\n```\n\n```output\nKeyError: 'fog'\n```"
    )


@pytest.mark.parametrize("text", ['{"cells": [{"cell_type": 3, "source": 4}]}', '{"cells": [', "[1]"])
def test_other_json_under_that_name_passes_through(text):
    assert extract(text.encode(), url="a.ipynb").markdown == text


@pytest.mark.parametrize(
    ("version", "wanted"),
    [({"text/latex": "$x^2$"}, "```latex\n$x^2$\n```"), ({"application/json": {"low": 4}}, '{"low": 4}')],
)
def test_a_formula_or_a_json_value_that_a_cell_displays_is_kept(version, wanted):
    output = {"output_type": "display_data", "data": {"text/plain": "<IPython.core.display.Object>"} | version}
    notebook = {"cells": [{"cell_type": "code", "source": "show()", "outputs": [output]}]}
    assert wanted in extract(json.dumps(notebook).encode()).markdown


def test_the_name_of_an_error_cannot_drive_a_terminal():
    output = {"output_type": "error", "ename": "Key\x1b[2J\x00Error", "evalue": "fog"}
    notebook = {"cells": [{"cell_type": "code", "source": "", "outputs": [output]}]}
    assert extract(json.dumps(notebook).encode()).markdown == "```output\nKey[2JError: fog\n```"
