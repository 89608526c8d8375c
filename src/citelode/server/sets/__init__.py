"""The tool sets: Citelode's own, and one for each server that it stands in for."""

import importlib
from collections.abc import Mapping

from citelode.server.tool import ToolSet


def build_tool_set(name: str, environ: Mapping[str, str]) -> ToolSet:
    """Each set is a module whose `build` reads the environment as that server did."""
    tool_set: ToolSet = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").build(environ)
    return tool_set
