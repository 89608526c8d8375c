"""Logs go to stderr, and hold no query, address or secret."""

import logging

from citelode.workers.crashes import traceback_of


class _RedactingFormatter(logging.Formatter):
    """Other libraries' messages, and any exception's, can quote a request. Only where they arose is logged."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.partition(".")[0] == "citelode":
            message = record.getMessage()
        else:
            message = f"{record.name} reported a problem in {record.funcName}"
        line = f"{self.formatTime(record)} {record.levelname} {message}"
        if record.exc_info and record.exc_info[1]:
            line += f"\n{traceback_of(record.exc_info[1])}"
        return line


def log_to_stderr(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("citelode").setLevel(level.upper())
