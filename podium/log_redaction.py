"""Keeps teams' tokens out of the log, since a URL may hold one."""

import logging
import re

TOKEN = re.compile(r"podium_[\w-]{43}(?![\w-])", re.ASCII)


def without_tokens(record: logging.LogRecord) -> bool:
    if TOKEN.search(message := record.getMessage()):
        record.msg, record.args = TOKEN.sub("[token]", message), None
    if record.exc_info and TOKEN.search(trace := logging.Formatter().formatException(record.exc_info)):
        record.exc_info, record.exc_text = None, TOKEN.sub("[token]", trace)
    return True
