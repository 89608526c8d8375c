"""The ranking baseline. Reads a list of [question, texts] on stdin, and prints the CPU seconds that each took.

all-MiniLM-L6-v2 scores every window of three sentences, and the cross-encoder scores the best 200.
"""

import json
import re
import sys
import time

from sentence_transformers import CrossEncoder, SentenceTransformer

encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
reranker = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", device="cpu")


def rank(question: str, texts: list[str]) -> float:
    began = time.process_time()
    windows = []
    for text in texts:
        sentences = [each for each in re.split(r"(?<=[.!?])\s+|\n\n+", text) if each.strip()]
        windows += [" ".join(sentences[at : at + 3]) for at in range(max(len(sentences) - 2, 1))]
    closeness = encoder.encode(windows, normalize_embeddings=True) @ encoder.encode(question, normalize_embeddings=True)
    reranker.predict([(question, windows[at]) for at in closeness.argsort()[::-1][:200]]).argsort()
    return time.process_time() - began


rank("Is it warm?", ["It is warm now."])
print(json.dumps([rank(*job) for job in json.load(sys.stdin)]))
