"""Read the variables that only mcp-searxng knows. As there, one with a wrong value is passed over with a warning."""

from collections.abc import Mapping

from citelode.settings import Settings

# Too general to send anywhere unasked, so only this set reads them.
_RENAMED = {
    "AUTH_USERNAME": "SEARXNG_USERNAME",
    "AUTH_PASSWORD": "SEARXNG_PASSWORD",
    "NODE_EXTRA_CA_CERTS": "CITELODE_EXTRA_CA_FILE",
}
_LONGEST_PAGE_TIMEOUT = 40  # the setting's own limit, which leaves time to answer

# The variables that are not obeyed, by how their names start, with what to do instead. The first match counts.
_IGNORED = {
    "MCP_HTTP_ALLOW_PRIVATE_URLS": "List the private hosts in CITELODE_ALLOW_PRIVATE.",
    "MCP_HTTP_": "Use `citelode serve --http` and its own settings.",
    "MCP_RATE_": "Set CITELODE_CLIENT_RATE_LIMIT.",
    "MCP_TOOL_RATE_": "Set CITELODE_CLIENT_RATE_LIMIT.",
    "MCP_TOOL_MAX_IN_FLIGHT": "Set CITELODE_MAX_IN_FLIGHT.",
    "CACHE_TTL_MS": "Set CITELODE_PAGE_CACHE_TTL, in seconds.",
    "CACHE_MAX_ENTRIES": "Set CITELODE_CACHE_MAX_BYTES.",
    "URL_READ_MAX_CONTENT_LENGTH_BYTES": "Set CITELODE_MAX_PAGE_BYTES.",
    "URL_READER_HTTP": "Pages go through HTTP_PROXY and HTTPS_PROXY.",
    "SEARXNG_MAX_RESPONSE_BYTES": "The limit on a reply is fixed.",
    "FLARESOLVERR_": "Citelode solves no bot checks.",
    "BYPARR_": "Citelode solves no bot checks.",
}


class SearxngEnvironment:
    """mcp-searxng's variables, as our settings and as the tools' defaults."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = {name: value.strip() for name, value in environ.items() if value.strip()}
        self.warnings = _ignored_variables(self._environ)
        self.settings = Settings.from_environment(self._in_our_names(), providers="searxng")
        self.lite_tools = self._choice("SEARXNG_LITE_TOOLS", "true", "false") == "true"
        self.response_format = self._choice("SEARXNG_DEFAULT_RESPONSE_FORMAT", "text", "json")
        self.read_max_chars = self._positive_integer("URL_READ_MAX_CHARS")

    def _in_our_names(self) -> dict[str, str]:
        variables = dict(self._environ)
        for theirs, ours in _RENAMED.items():
            if theirs in variables:
                variables.setdefault(ours, variables[theirs])
        # mcp-searxng shows a query to the next operator only after a failure, and stops at a 429.
        variables.setdefault("CITELODE_EAGER_SEARCH", "false")
        timeout_ms = self._positive_integer("FETCH_TIMEOUT_MS")
        if timeout_ms:
            variables.setdefault("CITELODE_PAGE_TIMEOUT", str(min(timeout_ms / 1000, _LONGEST_PAGE_TIMEOUT)))
        if "URL_READER_USER_AGENT" in variables:  # it is for pages alone, so searches keep the agent that they had
            general_agent = variables.get("USER_AGENT", Settings.model_fields["user_agent"].default)
            variables.setdefault("SEARCH_USER_AGENT", general_agent)
            variables["USER_AGENT"] = variables["URL_READER_USER_AGENT"]
        return variables

    def _choice(self, name: str, *choices: str) -> str | None:
        value = self._environ.get(name, "").lower()
        if value in choices:
            return value
        if value:
            self.warnings.append(f"{name} is ignored: it must be {' or '.join(choices)}.")
        return None

    def _positive_integer(self, name: str) -> int | None:
        value = self._environ.get(name, "")
        if value.isdecimal() and int(value) > 0:
            return int(value)
        if value:
            self.warnings.append(f"{name} is ignored: it must be a whole number from 1.")
        return None


def _ignored_variables(environ: Mapping[str, str]) -> list[str]:
    warnings = []
    for name in sorted(environ):
        remedies = [remedy for start, remedy in _IGNORED.items() if name.upper().startswith(start)]
        if remedies:
            warnings.append(f"{name} is ignored. {remedies[0]}")
    return warnings
