"""Recognise pages that stand in for the one that was asked for: redirects, empty shells and bot walls."""

import math
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.blocks import Layout, TextBlock
from citelode.convert.html.links import resolved

_LITTLE_PROSE = 300
"""In characters. A cookie notice and a copyright line come to less."""
_MAX_ENTRY_LENGTH = 40
"""A shorter block is a label or a menu entry, and not prose."""
_MAX_CJK_ENTRY_LENGTH = 15

# A hidden element is taken for the content only if it has this much.
_MIN_NOSCRIPT_LENGTH = 60
_MIN_HIDDEN_LENGTH = 100
_MIN_HIDDEN_TEXT_NODES = 20
_BOILERPLATE_NAME = re.compile("cookie|consent|modal|dialog|popup|menu|nav", re.IGNORECASE)

_MAX_REFRESH_SECONDS = 10
"""A later refresh is a timer, such as one that ends a session."""
_REFRESH = re.compile(
    r"""\s*+(?P<seconds>\d{1,9})(?:\.\d*+)?(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?["']?(?P<target>[^"']+)""", re.IGNORECASE
)

_MOUNT_POINTS = (
    "main, #main, #content, #root, #app, #__next, #__nuxt, #___gatsby, #svelte, div[id$=-root], div[id$=-app], app-root"
)
_MAX_MOUNT_POINTS = 20
_MAX_SHELL_LABELS_LENGTH = 100
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|activ|aktivier|habilit|abilit|turn on|requires?|needs?|without|включ|启用)[^.]{0,40}javascript"
    r"|javascript[^.]{0,40}(?:enabled|disabled|required|activ|aktivier|有効)|^(?:loading|please wait)\b",
    re.IGNORECASE,
)

# A page with more to read than this is no bot wall, whatever it says.
_MAX_WALL_LENGTH = 1500
_MAX_WALL_BLOCKS = 60
# What the common bot managers put in their challenge pages, and not in the pages that they let through.
_CHALLENGE_MARKUP = """
_cf_chl_opt cf-browser-verification challenge-error-text .captcha-delivery.com/c.js .captcha-delivery.com/i.js
px-captcha _Incapsula_Resource?CWUDNSAI _Incapsula_Resource?SWUDNSAI gokuProps anubis_challenge
/errors/validateCaptcha sec-if-cpt-container sucuri_cloudproxy_js ddos-guard/js-challenge /.well-known/sgcaptcha
""".split()  # noqa: SIM905
_CAPTCHA_WIDGETS = (
    "[class*=captcha i], [id*=captcha i], iframe[src*=captcha i], img[src*=captcha i], .cf-turnstile, #challenge-form"
)
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment, please|attention required|access (?:to this page has been )?denied|access blocked"
    r"|security check(?:point)?|(?:human|bot) verification|verification required|robot check|captcha|client challenge"
    r"|pardon our interruption|request (?:rejected|blocked)|ddos-guard|are you a (?:robot|human)|robot or human)"
    r"\s*+[.…!?]*+(?:$|\s*+[|–-] )",
    re.IGNORECASE,
)
_CHALLENGE_WORDS = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure|check(?:ing)?) (?:that |if )?"
    r"you(?: are|['’]re) (?:not )?(?:an? )?(?:human|(?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|unusual (?:traffic|activity) from your|you have been blocked"
    r"|complete the (?:security check|captcha|challenge)|press (?:&|and) hold|enable javascript and cookies to continue"
    r"|think (?:that )?you (?:were|are) a bot|incapsula incident id|bots use \w++ too"
    r"|dass sie (?:kein roboter|ein mensch)|vous (?:n['’]êtes pas un robot|êtes (?:un )?humain)|no eres un robot"
    r"|eres (?:un )?humano|não é um robô|non sei un robot|вы не робот|人机验证|ロボットではありません"
)
"""For text in lower case. A search that ignores case takes several times as long."""


def has_little_prose(layout: Layout) -> bool:
    """Whether the page shows next to nothing but links and labels."""
    return _prose_length(layout, enough=_LITTLE_PROSE) < _LITTLE_PROSE


def _prose_length(layout: Layout, enough: float = math.inf) -> int:
    """How much running text there is, counted only until it is `enough`."""
    length = 0
    for block in layout.blocks:
        if _is_prose(block):
            length += len(block.text) - block.link_characters
            if length >= enough:
                break
    return length


def _is_prose(block: TextBlock) -> bool:
    unlinked = len(block.text) - block.link_characters
    if unlinked > _MAX_ENTRY_LENGTH or block.kind in ("code", "table"):
        return True
    return unlinked > _MAX_CJK_ENTRY_LENGTH and block.text[-1] in "。！？"


def hidden_content(layout: Layout) -> set[int]:
    """The `mem_id` of the hidden elements that hold a page's content, because it is streamed or in `noscript`.

    Such a page shows next to no prose, or else only its frame, with the main heading among what is hidden.
    """
    if has_little_prose(layout):
        candidates = layout.hidden
    elif any(block.level == 1 for block in layout.blocks):
        return set()
    else:
        candidates = [node for node in layout.hidden if node.css_first("h1")]
    if not candidates:  # spares the count
        return set()
    shown_length = _prose_length(layout)
    return {node.mem_id for node in candidates if _holds_content(node, shown_length)}


def _holds_content(node: LexborNode, shown_length: int) -> bool:
    attributes = node.attributes
    if _BOILERPLATE_NAME.search(f"{attributes.get('class')} {attributes.get('id')} {attributes.get('role')}"):
        return False
    texts = _texts_in(node)
    text = " ".join(texts)
    if len(text) < 2 * _LITTLE_PROSE and _ASKS_FOR_SCRIPTS.search(text):
        return False
    if node.tag == "noscript":
        return len(text) > max(shown_length, _MIN_NOSCRIPT_LENGTH)
    # One hidden paragraph is more likely meant for a machine than a page that waits to be shown.
    is_structured = len(texts) > _MIN_HIDDEN_TEXT_NODES or len(node.css("p, h1, h2, pre, article")) > 1
    margin = 2 * min(shown_length, _LITTLE_PROSE)
    return is_structured and len(text) > max(shown_length + margin, _MIN_HIDDEN_LENGTH)


def _texts_in(node: LexborNode) -> list[str]:
    texts = []
    for child in node.traverse(include_text=True):
        text = (child.text_content or "").strip()
        if text and child.parent and child.parent.tag not in ("script", "style", "iframe"):
            texts.append(text)
    return texts


def refresh_target(instruction: str, layout: Layout, url: str, base: str) -> str:
    """Where a meta refresh leads, if it is a redirect rather than a timer on a page with content of its own."""
    match = _REFRESH.match(instruction)
    if not match or int(match["seconds"]) > _MAX_REFRESH_SECONDS or not has_little_prose(layout):
        return ""
    target = resolved(base, match["target"].strip()) or ""
    is_elsewhere = target.partition("#")[0] != url.partition("#")[0]
    return target if is_elsewhere and target.lower().startswith(("http://", "https://")) else ""


def is_shell(tree: LexborHTMLParser, layout: Layout) -> bool:
    """Whether the page has scripts, and nothing to read until they have run."""
    if not has_little_prose(layout) or not _has_scripts(tree):
        return False
    if not any(block.text for block in layout.blocks):
        return True
    texts = [block.text for block in layout.blocks if len(block.text) > block.link_characters]
    if any(map(_ASKS_FOR_SCRIPTS.search, texts)):
        return True
    has_only_labels = sum(map(len, texts)) < _MAX_SHELL_LABELS_LENGTH and not any(text.endswith(".") for text in texts)
    notices = (node.text()[:_LITTLE_PROSE] for node in layout.hidden if node.tag == "noscript")
    if has_only_labels and any(map(_ASKS_FOR_SCRIPTS.search, notices)):
        return True
    return any(not node.text().strip() for node in tree.css(_MOUNT_POINTS)[:_MAX_MOUNT_POINTS])


def _has_scripts(tree: LexborHTMLParser) -> bool:
    return any("json" not in (script.attributes.get("type") or "") for script in tree.tags("script"))


def is_wall(tree: LexborHTMLParser, layout: Layout) -> bool:
    """Whether the page is a challenge to prove that one is human."""
    if len(layout.blocks) > _MAX_WALL_BLOCKS or sum(len(block.text) for block in layout.blocks) > _MAX_WALL_LENGTH:
        return False
    title_element = tree.css_first("title")
    title = title_element.text().strip() if title_element else ""
    shown = " ".join([title, *(block.text for block in layout.blocks)])
    if any(marker.encode() in tree.raw_html and marker not in shown for marker in _CHALLENGE_MARKUP):
        return True
    headings = [title, *(block.text for block in layout.blocks if block.level == 1)]
    has_challenge_title = any(map(_CHALLENGE_TITLE.match, headings))
    has_challenge_words = bool(_CHALLENGE_WORDS.search(shown.lower()))
    if not has_challenge_title and not has_challenge_words:
        return False
    if tree.css_first("article, pre, textarea:not([name*=captcha])"):  # writing about challenges, or a contact form
        return False
    has_widget = tree.css_first(_CAPTCHA_WIDGETS) is not None
    signs = [has_challenge_title, has_challenge_words, has_widget, has_little_prose(layout)]
    return signs.count(True) >= 2
