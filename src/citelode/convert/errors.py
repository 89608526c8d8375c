"""The failures of conversion that callers treat in a way of their own."""

from citelode.errors import ErrorKind, ReadError

BOT_WALL_CAUSE = "the site answered with a bot check (a CAPTCHA or challenge) instead of the page"
BOT_WALL_ADVICE = "Try another source"


class BotWallError(ReadError):
    """The document is a bot check."""

    kind: ErrorKind = "bot_wall"


class UnsupportedError(ReadError):
    """The bytes are no document, or an empty one."""

    kind: ErrorKind = "unsupported"
