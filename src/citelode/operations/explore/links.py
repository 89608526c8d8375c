"""Which links may be followed. A GET should change nothing, but on wikis, forums and devices it often does.

No list of actions can be complete, so a link is followed only if there is a reason to take it for a page:

- Its address is that of a document, such as `setup.html` or `wiki/Holidays`, or of a record, such as `pages/12`.
- Its text holds a term of the question, or says that it leads to a table of contents.
- It lies in a manual's folder, or is one of a list of links into one folder, and nothing beside it acts.

Signs of an action outweigh these. The pages that a site lists in its own maps need no reason.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from citelode.core.secret_text import words_of
from citelode.core.site_part import SiteFilter
from citelode.core.urls import route_of

_MIN_LIST = 5  # links into one folder, with different texts. A toolbar seldom has so many without a known verb.
_MAX_COMMAND_WORDS = 4  # as in "Mark all as read". A longer name is a title.
_TITLE_WORDS = frozenset(["how", "what", "why", "about", "guide"])  # "How to delete" is no command

_COMMAND = re.compile(
    r"\b(?:(?:log|sign) ?(?:in|on|out|off|up)|admin|del|delete|destroy|remove|erase|trash|drop|purge|flush|clear|reset"
    r"|re(?:start|boot|load|index|build|vert|store|voke|name|try|send|ject)|rollback|stop|shutdown|kill|cancel|run|send"
    r"|edit|create|add|move|archive|approve|accept|confirm|toggle|(?:en|dis)able|(?:de)?activate|(?:up|down)?vote|like"
    r"|wipe|regenerate|refresh|close|submit|power ?off|prune|rotate|evict|truncate|expire|invalidate|unlink|dismiss"
    r"|pause|suspend|terminate|abort|execute|generate|re(?:run|queue|new|open)|(?:pro|de)mote|(?:un)?assign"
    r"|(?:un)?(?:subscribe|watch|follow|lock|block|publish|install)|ban|mark|deploy|trigger|sync|buy|checkout"
    r"|l(?:ö|oe?)schen|entfernen|abmelden|bearbeiten|neu ?start\w*|supprimer|d[ée]connexion|red[ée]marrer|modifier"
    r"|eliminar?|borrar|salir|reiniciar|editar|excluir|apagar|sair|verwijder\w*|uitloggen|usu[nń]|wyloguj"
    r"|удалить|выйти|выход|править)\b|删除|退出|注销|重启|削除|ログアウト|再起動|삭제|로그아웃"
)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
# Any other field may be an order or a token, as in `?do=delete` and `?sesskey=…`, or a listing's endless filters.
_PAGE_FIELD = re.compile(
    r"(?:page|article|topic|post|doc|cur)?_?id|page|title|topic|article|name|path|spacekey|[nptf]"
    r"|lang|locale|hl|version|view|tabs?|highlight"
)
_ORDERS_TO_SHOW = ("show", "view", "read", "display")
_ID = r"(?:\d+|[\da-f-]{16,})"
_MANUAL_FOLDERS = (
    "docs?|documentation|manual|man|guides?|handbook|reference|help|support|faq|kb|learn|tutorials?|howto|book"
    "|cli|commands?|functions|methods|builtins|sql|#!?"
)
_IN_MANUAL = re.compile(rf"^docs?\.|/(?:{_MANUAL_FOLDERS})/", re.IGNORECASE)
# A number there is the manual's version, unless only a command follows: in `/kb/12/delete` it is a record's.
_VERSION = re.compile(rf"(/(?:{_MANUAL_FOLDERS}))/\d+(?=/)(?!/(?:{_COMMAND.pattern})$)")
_DOCUMENT = re.compile(
    r"\.(?i:x?html?|mdx?|rst|txt|pdf|docx|odt|ipynb)(?:\.[a-z-]{2,5})?$"
    r"|/(?:wiki|display/\w+)/[A-Z][^/:]*$"  # MediaWiki, Confluence and their like
)
_RECORD = re.compile(rf"/{_ID}(?:[/.]|$)")
_ROUTE_AND_RECORD = re.compile(rf"/(?P<route>.*)/{_ID}$")
_PAGE_RECORD = re.compile(rf"/(?:pages?|wiki|node|articles?|posts?|topics?|threads?|issues|questions|view|show)/{_ID}$")
_VIEWER = re.compile(r"/(?:(?:index|doku|wiki|page|article|view\w*|show\w*)(?:\.\w+)?)?$")
_VERB_AFTER_ID = re.compile(rf"/{_ID}/[a-z_]+(?:-[a-z]+)?(?:\.\w+)?$")  # a title there has more words, or a capital
# The whole book for printing, a page that only a script fills, or no text; unless it is a manual's page of that name.
_SELDOM_A_PAGE = re.compile(r"/(?:print|search|404)\.html$|\.(?:m?js|css|map|asc|sig|inv|bin|atom)$")

_Standing = Literal["acts", "only_if_asked", "only_in_company", "needs_company", "page"]
"""What a link is by itself. One that needs company is followed if it is asked about, or stands among pages."""


@dataclass(slots=True)
class SeenLink:
    """All that one page's links say of one address."""

    url: str
    texts: set[str] = field(default_factory=set)
    is_control: bool = False
    is_asked: bool = False
    """The question is about it, or it is called a table of contents."""


class WithoutActions(SiteFilter):
    """The same sites, less the addresses that name an action. A link that is followed may still redirect to one."""

    def admits(self, url: str) -> bool:
        return super().admits(url) and not names_an_action(url)


def followable(links: Sequence[SeenLink]) -> set[str]:
    """The addresses, of one page's links, that have a reason to be read."""
    standings = [_standing(link) for link in links]
    texts_by_folder: dict[str, set[str]] = defaultdict(set)
    folders_with_actions = set()
    for link, standing in zip(links, standings, strict=True):
        texts_by_folder[_folder_of(link.url)].add(min(link.texts, default=""))
        if standing == "acts":
            folders_with_actions.add(_folder_of(link.url))

    def is_in_good_company(url: str) -> bool:
        folder = _folder_of(url)
        is_listed = len(texts_by_folder[folder]) >= _MIN_LIST or _IN_MANUAL.search(folder + "/")
        return bool(is_listed) and folder not in folders_with_actions

    return {
        link.url
        for link, standing in zip(links, standings, strict=True)
        if standing == "page"
        or (standing in ("only_if_asked", "needs_company") and link.is_asked)
        or (standing in ("only_in_company", "needs_company") and is_in_good_company(link.url))
    }


def is_document(url: str) -> bool:
    """Whether an address has the form of a file or of an article, and not that of a program's route."""
    path, fields = _path_and_fields(url)
    return bool(_DOCUMENT.search(path)) and not fields


def names_an_action(url: str, texts: Sequence[str] = ()) -> bool:
    """Whether an address, or every text of the links to it, is a command. In a manual, that is a page's subject."""
    path, fields = _path_and_fields(url)
    if _VERB_AFTER_ID.search(path) and not is_document(url):
        return True
    is_about_it = not fields and not _RECORD.search(path) and (_IN_MANUAL.search(path) or _DOCUMENT.search(path))
    return not is_about_it and _is_command(url, texts)


def _standing(link: SeenLink) -> _Standing:
    path, fields = _path_and_fields(link.url)
    texts = [text for text in link.texts if _WORD.search(text)]  # an icon says nothing
    if link.is_control or not all(_PAGE_FIELD.fullmatch(name.lower()) for name, _ in fields):
        return "acts"
    if names_an_action(link.url, texts):
        return "acts"
    # The link to a record is named after the record. One that is named after its route does something to it.
    record = _ROUTE_AND_RECORD.search("/".join([path, *(value for _, value in fields)]))
    if record and any(text.lower() in record["route"].lower() for text in texts):
        return "acts"
    if _SELDOM_A_PAGE.search(path) or _is_command(link.url, texts):
        return "only_if_asked"
    if is_document(link.url):
        return "page"
    if not texts:
        return "only_if_asked"
    if (_VIEWER if fields else _PAGE_RECORD).search(path):
        return "page"
    # The question may share a word with what an order acts on, so that is no reason.
    is_order = any(_reads_as_order(text, path, has_record=bool(record)) for text in texts)
    return "only_in_company" if is_order else "needs_company"


def _reads_as_order(text: str, path: str, *, has_record: bool) -> bool:
    """Whether a text has the form of a verb and its object, whatever the verb.

    It opens with the path's last word, and the address also names the object: "Thaw backup" at `/backups/thaw` or
    `/thaw.php?id=3`. A page can look the same, as "Pasta recipes" at `/recipes/pasta` does, but seldom stands alone.
    """
    verb, *others = words_of(text) or [""]
    *_, folder, step = ["", *re.sub(rf"/{_ID}$", "", path).split("/")]
    if not others or "-" in step or re.match(r"\w+ \d", text):  # a title's own words, or "Chapter 3: Tides"
        return False
    names_object = has_record or folder.lower().removesuffix("s") in (word.removesuffix("s") for word in others)
    return names_object and not {verb, verb + others[0]}.isdisjoint(words_of(step))


def _is_command(url: str, texts: Sequence[str]) -> bool:
    path, fields = _path_and_fields(url)
    steps = path.split("/")[1:]
    if is_document(url):  # the folders above it only file it
        steps = steps[-1:]
    names = [*(step.rpartition(".")[0] or step for step in steps), *(part for pair in fields for part in pair)]
    return any(map(_reads_as_command, names)) or (bool(texts) and all(map(_reads_as_command, texts)))


def _reads_as_command(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    is_title = len(words) > _MAX_COMMAND_WORDS or not _TITLE_WORDS.isdisjoint(words)
    return not is_title and bool(_COMMAND.search(" ".join(words)))


@functools.lru_cache(maxsize=1)  # each link is looked at several times in a row
def _path_and_fields(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The host and path, on which an app's route goes on, and the query's fields."""
    parts = urlsplit(url)
    route, _, route_query = route_of(url).partition("?")
    path = unquote(f"{parts.netloc}{parts.path.rstrip('/')}/{route}").rstrip("/")
    fields = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)
    fields = [(name, value) for name, value in fields if value not in _ORDERS_TO_SHOW]
    return _VERSION.sub(r"\1", path if "/" in path else path + "/"), fields


def _folder_of(url: str) -> str:
    path, fields = _path_and_fields(url)
    return path if fields else path.rpartition("/")[0]
