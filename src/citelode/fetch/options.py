"""How to read a page."""

from dataclasses import dataclass, field
from typing import Literal

from citelode.convert.options import ConvertOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """Every choice about one read."""

    conversion: ConvertOptions = field(default_factory=ConvertOptions)
    render: Literal["auto", "always", "never"] = "auto"
    """When to run a page's JavaScript. `auto` does so if its HTML is an empty shell."""
    cited_line: int | None = None
    """Of a library's file, read the entry or the document that evidence cites by this line."""
    refresh: bool = False
    """Bypass the cache."""
    reuse_recent: bool = False
    """The call moves around a page just read, so a recent copy will do, whatever lifetime the site gave it."""
    finish_in_background: bool = False
    """If the caller stops waiting, the page may still be finished into the cache."""
    markdown_will_do: bool = False
    """A site's own Markdown is welcome even with `scope=page`, since it holds all of the page's content."""

    @property
    def needs_html(self) -> bool:
        """Whether the options are about the page as a browser has it, which a site's own Markdown is not."""
        if self.render == "always" or self.conversion.collect_links:
            return True
        return self.conversion.scope != "main" and not self.markdown_will_do
