"""What a converter is given."""

import functools
from dataclasses import dataclass

from citelode.convert import sniff
from citelode.convert.decoding import decode
from citelode.convert.formats import Format


@dataclass(frozen=True)
class Document:
    """Bytes, with what is known of where they came from."""

    data: bytes
    url: str = ""
    content_type: str | None = None

    @functools.cached_property
    def format(self) -> Format:
        """Raises `ReadError`, of the kind `unsupported`, for bytes that are no document."""
        return sniff.format_of(self.data, self.content_type or "", self.url)

    def text(self) -> str:
        """The bytes of a text format, decoded."""
        return decode(self.data, self.content_type, is_markup=self.format.is_markup)
