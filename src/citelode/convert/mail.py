"""A saved message, or a web page that was saved as one (MHTML). The standard library decodes both."""

import codecs
import dataclasses
import email
import email.policy
from email.message import MIMEPart

from citelode.convert import dispatch
from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.errors import ReadError

_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_MAX_NAMES_CHARS = 200


def convert(document: Document, options: ConvertOptions) -> Conversion:
    try:
        message = email.message_from_bytes(document.data.removeprefix(codecs.BOM_UTF8), policy=email.policy.default)
        is_saved_page = message.get_content_type() == "multipart/related" and "To" not in message
        if is_saved_page:
            return _converted(message.get_body(("html",)) or message, options)
        return Conversion(_message(message, dataclasses.replace(options, scope="page")))
    except (ValueError, LookupError, AttributeError, RecursionError):  # as the parser of headers raises
        raise ReadError("the message is damaged", advice="Use scope=raw", kind="damaged") from None


def _message(message: MIMEPart, options: ConvertOptions) -> Page:
    subject = one_line(message.get("Subject", ""))
    headers = [f"{name}: {one_line(message[name])}" for name in _SHOWN_HEADERS if name in message]
    blocks = [f"# {subject}" if subject else "", "\n".join(headers)]

    # The HTML has the tables, and a sender's plain version often only points to it.
    body = message.get_body(("html", "plain"))
    page = _converted(body, options).page if body else Page()
    blocks.append(page.markdown)
    names = []
    for part in message.iter_attachments():
        if part.get_content_type() == "message/rfc822":  # a forwarded message
            blocks += [_message(each, options).markdown for each in part.iter_parts()]
        elif part.get_content_maintype() == "text" and not part.is_attachment():
            blocks.append(_converted(part, options).page.markdown)
        elif part is not body and (part.is_attachment() or part.get_content_maintype() != "image"):
            names.append(part.get_filename() or part.get_content_type())

    sent = getattr(message["Date"], "datetime", None)
    return Page(
        title=subject,
        date=sent.date() if sent else None,
        author=one_line(message.get("From", "")),
        markdown="\n\n".join(filter(None, blocks)),
        kind="mail",
        links=page.links,
        notice=f"its attachments were not read: {one_line(', '.join(names), _MAX_NAMES_CHARS)}" if names else "",
    )


def _converted(part: MIMEPart, options: ConvertOptions) -> Conversion:
    content = part.get_payload(decode=True)
    data = content if isinstance(content, bytes) else b""
    # A saved page keeps its address, against which its links resolve.
    inner = Document(data, one_line(part.get("Content-Location", "")), part.get("Content-Type", "text/plain"))
    return Conversion(dispatch.convert(inner, options).page)
