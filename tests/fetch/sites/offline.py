"""Run a reader with no network and no worker, as its freedom from I/O allows."""

import httpx2

from citelode.convert.options import ConvertOptions
from citelode.fetch.sites.render import render
from citelode.fetch.sites.sender import APIS
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply


def reply_of(body, status=200, headers=None):
    return HttpReply(None, status, httpx2.Headers(headers), b"", Fields(body))


def reader_for(url):
    """The API and the steps that read an address, or None."""
    for api in APIS:
        steps = api.steps_for(httpx2.URL(url))
        if steps is not None:
            return api, steps
    return None


def read_offline(url, replies, **options):
    """The page that these replies make. It must take all of them, and no more."""
    api, steps = reader_for(url)
    next(steps)
    replies = list(replies)
    try:
        while True:
            reply = replies.pop(0)
            error = api.error_in(reply)
            steps.throw(error) if error else steps.send(reply)
    except StopIteration as finished:
        assert not replies
        return render(finished.value, url, ConvertOptions(**options))
