"""Reads a list of [gzipped page, address] on stdin, and prints trafilatura's CPU seconds for each page's Markdown."""

import gzip
import json
import sys
import time
from pathlib import Path

import trafilatura

pages = json.load(sys.stdin)
seconds = []
for path, url in [pages[0], *pages]:  # the first is read once more, so that what loads on first use is not counted
    data = gzip.decompress(Path(path).read_bytes())
    began = time.process_time()
    trafilatura.extract(data, url=url, output_format="markdown")
    seconds.append(time.process_time() - began)
print(json.dumps(seconds[1:]))
