"""Loopback stand-ins for the search providers. Each refuses what its vendor would refuse, in the vendor's words.

searxng = Searxng(serve(), [Doc(url, "A title", "A snippet")])
Client(Settings(**searxng.settings)), or a program started with `searxng.variables`
"""

from support.vendors_base import Doc, Vendor, docs
from support.vendors_hosted import Brave, DuckDuckGo, Exa, Google, Kagi, Serper, Tavily, Wikipedia
from support.vendors_searxng import Searxng

VENDORS = {each.name: each for each in (Brave, Google, Kagi, Serper, Searxng, Tavily, Exa, DuckDuckGo, Wikipedia)}

__all__ = [
    "VENDORS",
    "Brave",
    "Doc",
    "DuckDuckGo",
    "Exa",
    "Google",
    "Kagi",
    "Searxng",
    "Serper",
    "Tavily",
    "Vendor",
    "Wikipedia",
    "docs",
]
