"""Saved messages, and web pages saved as one."""

import datetime
import random
from email.message import EmailMessage

import pytest

from citelode import ReadError, extract

SENTENCE = "Die Mühle öffnet um sechs, und ein Sack Roggen kostet 30 €, solange der Vorrat für die Bäcker reicht."


def new_message(subject="Öffnungszeiten"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "mill@example.org", "bakers@example.org", subject
    message["Date"] = "Mon, 03 Mar 2025 09:00:00 +0100"
    return message


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-15"])
def test_a_message_is_decoded_and_has_its_subject_sender_and_date(charset, encoding):
    message = new_message()
    message.set_content(SENTENCE, charset=charset, cte=encoding)
    page = extract(message.as_bytes().replace(b"\n", b"\r\n"))
    assert (page.title, page.author, page.date) == ("Öffnungszeiten", "mill@example.org", datetime.date(2025, 3, 3))
    assert page.markdown.startswith("# Öffnungszeiten\n\nFrom: mill@example.org\nTo: bakers@example.org\n")
    assert page.markdown.endswith(SENTENCE)


def test_the_html_version_and_a_forwarded_message_are_read_and_attachments_are_named():
    earlier = new_message("Last year")
    earlier.set_content("Rye was cheaper.")
    message = new_message()
    message.set_content("Open this in a browser.")
    message.add_alternative(f"<p>{SENTENCE}</p><p hidden>Preview text</p>", subtype="html")
    message.add_attachment(b"%PDF-1.4", maintype="application", subtype="pdf", filename="prices.pdf")
    message.add_attachment(earlier)
    page = extract(message.as_bytes(), url="saved.eml")
    assert f"{SENTENCE}\n\n# Last year" in page.markdown
    assert page.markdown.endswith("Rye was cheaper.")
    assert page.notice == "its attachments were not read: prices.pdf"


def test_a_saved_page_is_read_as_the_page():
    saved = EmailMessage()
    html = f'<html><title>Mill</title><body><main><p>{SENTENCE} <a href="rye">Rye</a></p></main></body></html>'
    saved.add_related(html, subtype="html", cte="quoted-printable", headers=["Content-Location: https://mill.test/a/"])
    saved.add_related("p { color: red }", subtype="css")
    page = extract(saved.as_bytes(), url="mill.mht", links=True)
    assert (page.title, page.markdown) == ("Mill", f"{SENTENCE} [Rye](https://mill.test/a/rye)")


def test_a_text_that_only_shows_a_messages_headers_stays_text():
    text = "An example:\n\nMIME-Version: 1.0\nContent-Type: text/plain\n\nHello"
    assert extract(text.encode()).markdown == text


def test_a_damaged_message_gives_a_page_or_a_clear_error():
    message = new_message()
    message.set_content(SENTENCE)
    message.add_attachment(b"1", maintype="image", subtype="png", filename="a.png")
    draw = random.Random(3)
    read = 0
    for _ in range(150):
        data = bytearray(message.as_bytes())
        for _ in range(6):
            data[draw.randrange(len(data))] = draw.choice(b'<>"=?;:@\n\xff([')
        try:
            read += bool(extract(bytes(data), url="a.eml").markdown)
        except ReadError as error:
            assert error.kind in ("damaged", "unsupported")
    assert read > 100


def test_the_note_on_many_attachments_stays_short():
    message = new_message()
    message.set_content(SENTENCE)
    for number in range(60):
        message.add_attachment(b"1", maintype="image", subtype="png", filename=f"photo-{number}.png")
    assert len(extract(message.as_bytes()).notice) < 250
