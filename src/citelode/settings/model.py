"""Every setting, with the environment variables that it is read from. `docs/settings.md` is generated from here."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from citelode import __version__
from citelode.core.provider_names import ProviderName
from citelode.errors import SettingsError
from citelode.settings.values import (
    Address,
    Agent,
    AnyCase,
    Cache,
    Folder,
    Host,
    HostWithPort,
    Key,
    Listed,
    LocalFolder,
    LocalFolders,
    Origin,
    Proxy,
    Range,
    Replicas,
    SafeSearch,
    Scope,
    Words,
    unquoted,
)

_CACHE_FOLDER = platformdirs.user_cache_path("citelode", appauthor=False)


def _setting(default: Any, variables: str, description: str, **limits: Any) -> Any:
    """Declare a setting. Of its `variables`, split by spaces, the first that is set counts."""
    return Field(default, description=description, json_schema_extra={"variables": variables}, **limits)


class Settings(BaseModel):
    """Citelode's configuration. `Settings.from_environment()` reads the variables; `Settings(...)` reads none."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    # Providers
    providers: Words[ProviderName] = _setting(
        (), "CITELODE_PROVIDERS", "The only providers to use, in order, split by commas."
    )
    brave_key: Key | None = _setting(None, "BRAVE_API_KEY", "Brave Search key.")
    google_key: Key | None = _setting(None, "GOOGLE_SEARCH_API_KEY", "Google Programmable Search key.")
    google_engine: Key | None = _setting(None, "GOOGLE_SEARCH_ID", "Google search engine ID (`cx`).")
    kagi_key: Key | None = _setting(None, "KAGI_API_KEY", "Kagi key.")
    serper_key: Key | None = _setting(None, "SERPER_API_KEY", "Serper key.")
    tavily_key: Key | None = _setting(None, "TAVILY_API_KEY", "Tavily key. Without one, Tavily runs keyless.")
    exa_key: Key | None = _setting(None, "EXA_API_KEY", "Exa key. Without one, Exa runs keyless.")
    keenable_key: Key | None = _setting(None, "KEENABLE_API_KEY", "Keenable key. Without one, it runs keyless.")
    parallel_key: Key | None = _setting(None, "PARALLEL_API_KEY", "Parallel key. Without one, it runs keyless.")
    brave_url: Address | None = _setting(None, "CITELODE_BRAVE_URL", "Another scheme, host and port for Brave.")
    google_url: Address | None = _setting(None, "CITELODE_GOOGLE_URL", "The same for Google.")
    kagi_url: Address | None = _setting(None, "CITELODE_KAGI_URL", "The same for Kagi.")
    serper_url: Address | None = _setting(None, "CITELODE_SERPER_URL", "The same for Serper.")
    tavily_url: Address | None = _setting(None, "CITELODE_TAVILY_URL", "The same for Tavily.")
    exa_url: Address | None = _setting(None, "CITELODE_EXA_URL", "The same for Exa.")
    keenable_url: Address | None = _setting(None, "CITELODE_KEENABLE_URL", "The same for Keenable.")
    parallel_url: Address | None = _setting(None, "CITELODE_PARALLEL_URL", "The same for Parallel.")
    duckduckgo_url: Address | None = _setting(None, "CITELODE_DUCKDUCKGO_URL", "The same for DuckDuckGo.")
    wikipedia_url: Address | None = _setting(None, "CITELODE_WIKIPEDIA_URL", "The same for Wikipedia.")
    rate_limit: float | None = _setting(
        None, "INTERNET_SEARCH_RATE_LIMIT", "Requests a second to each provider, in place of its own default.", gt=0
    )
    eager_search: bool = _setting(
        True,
        "CITELODE_EAGER_SEARCH",
        "Ask the next provider while a slow one is still silent, and ask again after a brief 429.",
    )
    max_parallel: int = _setting(3, "INTERNET_SEARCH_MAX_PARALLEL", "Queries of one call that run at once.", ge=1)

    # SearXNG
    searxng_urls: Replicas = _setting(
        (),
        "SEARXNG_URL SEARXNG_BASE_URL CITELODE_SEARXNG_URL",
        "SearXNG replicas, split by `;`. Each may hold credentials, a sub-path and a trailing `/search`.",
    )
    searxng_username: SecretStr | None = _setting(
        None, "SEARXNG_USERNAME", "Basic-auth user for replicas whose address holds none."
    )
    searxng_password: SecretStr | None = _setting(None, "SEARXNG_PASSWORD", "That user's password.")
    searxng_fanout: bool = _setting(False, "SEARXNG_FANOUT", "Ask every healthy replica at once and merge the ranks.")
    searxng_timeout_ms: int = _setting(10_000, "SEARXNG_TIMEOUT_MS", "How long to wait for a replica.", gt=0)
    searxng_language: str | None = _setting(None, "SEARXNG_DEFAULT_LANGUAGE", "Language when a call names none.")
    searxng_safesearch: SafeSearch = _setting(
        None, "SEARXNG_DEFAULT_SAFESEARCH", "Safe search when a call names none: 0, 1, 2 or off, moderate, strict."
    )
    searxng_max_results: int | None = _setting(None, "SEARXNG_MAX_RESULTS", "Most results a search returns.", ge=1)
    searxng_max_result_chars: int | None = _setting(None, "SEARXNG_MAX_RESULT_CHARS", "Longest snippet.", ge=1)
    searxng_html_fallback: bool = _setting(
        False, "SEARXNG_HTML_FALLBACK", "Read the HTML results page after a 403, a 404 or a reply that is not JSON."
    )

    # Network
    allow_private: Words[HostWithPort] = _setting(
        (), "CITELODE_ALLOW_PRIVATE", "Hosts and CIDR ranges that pages may come from although they are not public."
    )
    user_agent: Agent = _setting(f"Citelode/{__version__}", "USER_AGENT", "The User-Agent of every request.")
    contact: Agent | None = _setting(
        None,
        "CITELODE_CONTACT",
        "An email or web address, added to the User-Agent that sites get. No provider gets it.",
    )
    search_user_agent: Agent | None = _setting(None, "SEARCH_USER_AGENT", "Another User-Agent for providers.")
    http_proxy: Proxy | None = _setting(None, "http_proxy HTTP_PROXY", "Proxy for http addresses.")
    https_proxy: Proxy | None = _setting(None, "https_proxy HTTPS_PROXY", "Proxy for https addresses.")
    all_proxy: Proxy | None = _setting(None, "all_proxy ALL_PROXY", "Proxy where the two above are not set.")
    no_proxy: Words[str] = _setting((), "no_proxy NO_PROXY", "Hosts, domains and CIDR ranges to reach directly.")
    search_http_proxy: Proxy | None = _setting(None, "SEARCH_HTTP_PROXY", "Another proxy for http providers.")
    search_https_proxy: Proxy | None = _setting(None, "SEARCH_HTTPS_PROXY", "Another proxy for https providers.")
    ca_file: Folder | None = _setting(None, "SSL_CERT_FILE", "Certificates to trust in place of the system's.")
    extra_ca_file: Folder | None = _setting(None, "CITELODE_EXTRA_CA_FILE", "Certificates to trust as well.")

    # Reading
    max_page_bytes: int = _setting(
        5_000_000, "CITELODE_MAX_PAGE_BYTES", "Where the download of a page or text is cut, after decompression.", gt=0
    )
    max_document_bytes: int = _setting(
        30_000_000, "CITELODE_MAX_DOCUMENT_BYTES", "The largest PDF or office file that is read.", gt=0
    )
    page_timeout: float = _setting(20, "CITELODE_PAGE_TIMEOUT", "Seconds that one download may take.", gt=0, le=40)
    browser: Folder | None = _setting(None, "CITELODE_BROWSER", "The Chrome, Edge or Chromium program to render with.")

    # Local sources
    project: LocalFolder | None = _setting(
        None, "CITELODE_PROJECT", "The folder whose installed libraries may be read. A server has no default."
    )
    folders: LocalFolders = _setting((), "CITELODE_FOLDERS", "Folders that MCP calls may read, split by commas.")
    virtual_env: Folder | None = _setting(None, "VIRTUAL_ENV", "Where libraries are looked for after the project.")
    conda_prefix: Folder | None = _setting(None, "CONDA_PREFIX", "The same, for conda.")

    # Threads
    site_apis: Words[Literal["github", "stackexchange", "hackernews", "none"]] = _setting(
        ("github", "stackexchange", "hackernews"),
        "CITELODE_SITE_APIS",
        "The sites whose threads are read through an API, split by commas, or `none`.",
    )
    github_token: Key | None = _setting(
        None, "CITELODE_GITHUB_TOKEN", "Raises GitHub's quota from 60 requests an hour to 5,000. Give it no scopes."
    )
    stackexchange_key: Key | None = _setting(
        None,
        "CITELODE_STACKEXCHANGE_KEY",
        "Raises Stack Exchange's quota from 300 requests a day to 10,000, and has its search results read too.",
    )
    github_url: Address | None = _setting(None, "CITELODE_GITHUB_URL", "Another scheme, host and port for GitHub.")
    stackexchange_url: Address | None = _setting(None, "CITELODE_STACKEXCHANGE_URL", "The same for Stack Exchange.")
    hackernews_url: Address | None = _setting(None, "CITELODE_HACKERNEWS_URL", "The same for Hacker News.")

    # deep_search
    reranker: str = _setting(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "CITELODE_RERANKER",
        "A Hugging Face cross-encoder, a folder (a ready ONNX file, or BERT or XLM-R weights), or `none`.",
    )
    multilingual_embedder: str = _setting(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "CITELODE_MULTILINGUAL_EMBEDDER",
        "For questions not in English: an embedding model, a folder, or `none`. Off if the reranker is off or local.",
    )
    model_dir: Folder = _setting(_CACHE_FOLDER / "models", "CITELODE_MODEL_DIR", "Where converted models are kept.")
    fetch_workers: int = _setting(16, "CITELODE_FETCH_WORKERS", "Pages that one call downloads at once.", ge=1, le=64)
    wide_sites: int = _setting(20, "CITELODE_WIDE_SITES", "Distinct sites at which `wide` stops paging.", ge=1, le=50)
    wide_pages: int = _setting(4, "CITELODE_WIDE_PAGES", "Most result pages in each pass of `wide`.", ge=1, le=10)
    wide_recency: AnyCase[Literal["day", "week", "month", "year", "off"]] = _setting(
        "month", "CITELODE_WIDE_RECENCY", "Window of the recent-only pass of `wide`: day, week, month, year or off."
    )
    per_site: int | None = _setting(None, "CITELODE_PER_SITE", "Most excerpts from one site.", ge=1)
    max_excerpts: int | None = _setting(None, "CITELODE_MAX_EXCERPTS", "Most excerpts in one answer.", ge=1)

    # Cache
    cache: Cache = _setting(
        SecretStr("disk"), "CITELODE_CACHE", "`disk`, `memory`, `off`, or a `valkey://` or `redis://` address."
    )
    cache_dir: Folder = _setting(_CACHE_FOLDER, "CITELODE_CACHE_DIR", "Where the disk cache lives.")
    cache_max_bytes: int = _setting(200_000_000, "CITELODE_CACHE_MAX_BYTES", "Size of the disk cache.", gt=0)
    search_cache_ttl_ms: int = _setting(600_000, "SEARCH_CACHE_TTL_MS", "How long a search is reused.", ge=0)
    search_cache_entries: int = _setting(200, "SEARCH_CACHE_MAX_ENTRIES", "Searches kept in memory.", ge=0)
    page_cache_ttl: float = _setting(
        3600, "CITELODE_PAGE_CACHE_TTL", "Most seconds to reuse a page that gives no lifetime. 0 reuses none.", ge=0
    )

    # Serving
    tokens: Listed[Key] = _setting((), "CITELODE_TOKEN", "Bearer tokens for `serve --http`, split by commas.")
    oauth_issuer: Address | None = _setting(
        None, "CITELODE_OAUTH_ISSUER", "The OAuth authorization server whose tokens `serve --http` takes."
    )
    oauth_scopes: Listed[Scope] = _setting(
        (), "CITELODE_OAUTH_SCOPES", "Scopes that hosts are told to ask for, and that an OAuth token must have."
    )
    oauth_audiences: Listed[str] = _setting(
        (), "CITELODE_OAUTH_AUDIENCE", "What else a token's `aud` may be, such as an Entra ID application's client ID."
    )
    public_url: Address | None = _setting(
        None, "CITELODE_PUBLIC_URL", "The address that hosts are given for `serve --http`. OAuth tokens must be for it."
    )
    allowed_hosts: Words[Host] = _setting(
        (), "CITELODE_ALLOWED_HOSTS", "Names by which clients reach `serve --http`, such as a service's or a proxy's."
    )
    allowed_origins: Words[Origin] = _setting(
        (), "CITELODE_ALLOWED_ORIGINS", "Origins of the web pages that may call it, which get CORS headers."
    )
    trusted_proxies: Listed[Range] = _setting(
        (), "CITELODE_TRUSTED_PROXIES", "Addresses and CIDR ranges whose `X-Forwarded-For` is believed."
    )
    client_rate_limit: int = _setting(
        600, "CITELODE_CLIENT_RATE_LIMIT", "Requests a minute from one client; 0 for no limit.", ge=0
    )
    max_in_flight: int = _setting(64, "CITELODE_MAX_IN_FLIGHT", "Requests that one replica works on at once.", ge=1)
    max_request_bytes: int = _setting(262_144, "CITELODE_MAX_REQUEST_BYTES", "The largest request body.", ge=1024)
    idle_seconds: float = _setting(
        120, "CITELODE_IDLE_SECONDS", "How long unused workers and models stay in memory.", gt=0
    )
    log_level: AnyCase[Literal["debug", "info", "warning", "error"]] = _setting(
        "warning", "CITELODE_LOG_LEVEL", "What is logged to stderr. No level logs queries or secrets."
    )

    @property
    def names_providers(self) -> bool:
        """Whether the user has listed the providers. A tool set's own order does not count."""
        return bool(self.providers) and "providers" in self.model_fields_set

    def secret(self, name: str) -> str:
        """The value of a secret setting, or "" if it is unset or there is no such setting."""
        secret = getattr(self, name, None)
        return secret.get_secret_value() if secret else ""

    @property
    def site_user_agent(self) -> str:
        """The User-Agent of requests for pages. Providers get no contact, which would put a name to each query."""
        return f"{self.user_agent} (+{self.contact})" if self.contact else self.user_agent

    @classmethod
    def variables(cls, name: str) -> list[str]:
        """The environment variables of a setting, the one that wins first."""
        extra: Any = cls.model_fields[name].json_schema_extra
        return str(extra["variables"]).split()

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] | None = None, **overrides: object) -> Self:
        """Read the variables. An empty one is unset, quotes around a value are dropped, and `overrides` win."""
        environ = os.environ if environ is None else environ
        values: dict[str, object] = {}
        origins: dict[str, str] = {}
        for name in cls.model_fields.keys() - overrides.keys():
            for variable in cls.variables(name):
                if value := unquoted(environ.get(variable, "")):
                    values[name], origins[name] = value, variable
                    break
        try:
            return cls.model_validate(values | overrides)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should", 1)
            raise SettingsError(f"{origins.get(name, name)} is wrong: {reason}.") from None
