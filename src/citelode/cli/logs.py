"""Logs go to stderr, and hold no query, address or secret."""

import logging
import traceback


class _Discreet(logging.Formatter):
    """Other libraries' messages, and any exception's, can quote a request. Only their place is told."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.partition(".")[0] == "citelode"
        message = record.getMessage() if ours else f"{record.name} reported a problem in {record.funcName}"
        line = f"{self.formatTime(record)} {record.levelname} {message}"
        if record.exc_info and record.exc_info[0]:
            kind, _, frames = record.exc_info
            line += f"\n{''.join(traceback.format_tb(frames))}{kind.__name__}"
        return line


def log_to_stderr(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("citelode").setLevel(level.upper())
