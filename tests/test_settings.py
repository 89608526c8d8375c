"""Variables as people set them."""

import pytest

from citelode import Settings, SettingsError


def test_quotes_are_dropped_and_empty_means_unset():
    settings = Settings.from_environment(
        {
            "CITELODE_PROVIDERS": '"SearXNG, brave"',
            "BRAVE_API_KEY": '""',
            "SEARXNG_URL": "",
            "SEARXNG_BASE_URL": " 'http://a/' ",
        }
    )
    assert settings.providers == ("searxng", "brave")
    assert settings.brave_key is None
    assert [url.get_secret_value() for url in settings.searxng_urls] == ["http://a"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CITELODE_PROVIDERS", "bing"),
        ("SEARXNG_URL", "ann:sesame@localhost"),
        ("BRAVE_API_KEY", "sesame\nX-Other: 1"),
        ("HTTPS_PROXY", "socks4://ann:sesame@proxy"),
        ("CITELODE_CACHE", "mongodb://ann:sesame@db"),
        ("CITELODE_ALLOW_PRIVATE", "10.0.0.0/99"),
        ("CITELODE_ALLOWED_ORIGINS", "*"),
        ("SEARXNG_TIMEOUT_MS", "soon"),
        ("INTERNET_SEARCH_RATE_LIMIT", "0"),
    ],
)
def test_a_wrong_value_names_its_variable_and_tells_no_secret(variable, value):
    with pytest.raises(SettingsError, match=f"^{variable} is wrong: ") as raised:
        Settings.from_environment({variable: value})
    assert "sesame" not in str(raised.value)


def test_printing_the_settings_tells_no_secret():
    variables = {"KAGI_API_KEY": "sesame", "CITELODE_TOKEN": "sesame", "CITELODE_CACHE": "redis://:sesame@db"}
    variables |= {"SEARXNG_URL": "http://ann:sesame@a", "ALL_PROXY": "ann:sesame@proxy"}
    assert "sesame" not in repr(Settings.from_environment(variables))
