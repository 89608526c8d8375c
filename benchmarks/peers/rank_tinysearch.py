"""TinySearch's hybrid ranker, with its default chunk sizes, pool and embedding model (all-MiniLM-L6-v2).

Reads a list of [question, texts] on stdin. Prints, for each, the CPU seconds and the chunks from best to worst.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tinysearch.config import DEFAULT_CONFIG
from tinysearch.pipelines.scrape import _MAX_CONTENT_CHUNK_CANDIDATES, _prefilter_chunks_by_bm25
from tinysearch.services.embedding_service import create_embedder
from tinysearch.services.hybrid_embed_search_service import rank_chunks_hybrid
from tinysearch.services.text_chunking_service import chunk_text
from tokenizers import Tokenizer

_MODEL = Path("all-MiniLM-L6-v2")  # in the peers' folder, where peers.sh put it


def prepare_model(folder: Path) -> None:
    shutil.copy(_MODEL / "onnx" / "model.onnx", folder / "model.onnx")
    # The same tokenizer measures the chunks, so it must count a whole text.
    tokenizer = Tokenizer.from_file(str(_MODEL / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / "tokenizer.json"))
    os.environ["TINYSEARCH_ONNX_MODEL_DIR"] = str(folder)


async def rank(question: str, texts: list[str], folder: Path) -> tuple[float, list[str]]:
    began = time.process_time()
    chunks = []
    for text in texts:
        chunks += chunk_text(
            text,
            max_chunk_tokens=DEFAULT_CONFIG["crawl_max_chunk_tokens"],
            overlap_tokens=DEFAULT_CONFIG["crawl_overlap_tokens"],
            encoding_name=str(folder),
        )
    ranked = await rank_chunks_hybrid(
        question,
        _prefilter_chunks_by_bm25(chunks, question, _MAX_CONTENT_CHUNK_CANDIDATES),
        embedder=create_embedder(),
        dense_weight=DEFAULT_CONFIG["chunk_dense_weight"],
        dense_query_prefix=DEFAULT_CONFIG["dense_query_prefix"],
        dense_document_prefix=DEFAULT_CONFIG["dense_document_prefix"],
    )
    return time.process_time() - began, [chunk["text"] for chunk in ranked]


async def main(folder: Path) -> None:
    prepare_model(folder)
    await rank("Is it warm?", ["It is warm now."], folder)
    print(json.dumps([await rank(question, texts, folder) for question, texts in json.load(sys.stdin)]))


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(Path(scratch)))
