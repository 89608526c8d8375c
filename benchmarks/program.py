"""A program that uses the library, as a process of its own so that its CPU and memory can be told from ours.

It reads a [tool, arguments] on each line, and answers with a [text, whether the call succeeded].
"""

import asyncio
import json
import sys

import citelode

with asyncio.Runner() as runner:
    web = citelode.Client()
    methods = {"search_web": web.search, "read_page": web.read, "deep_search": web.deep_search}
    for line in sys.stdin:
        tool, arguments = json.loads(line)
        try:
            reply = str(runner.run(methods[tool](**arguments))), True
        except citelode.CitelodeError as error:
            reply = str(error), False
        print(json.dumps(reply), flush=True)
    runner.run(web.aclose())
