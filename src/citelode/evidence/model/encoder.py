"""Score pairs of a question and a passage with ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tokenizers import Tokenizer, Truncation

from citelode.evidence.model.files import ModelFiles

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library starts

import onnxruntime

_MOST_TOKENS = 256
_ENGLISH_VOCABULARY = 30_522  # the size of BERT's uncased English word list
# Each pair runs on one thread, several pairs at once: the runtime's own pool spins while it waits.
_THREADS = min(os.cpu_count() or 1, 4)


class Encoder:
    """A loaded cross-encoder. Any thread may use it."""

    def __init__(self, files: ModelFiles) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it keeps a plan for every input length
        self._session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        self._inputs = {
            value.name: np.int32 if "32" in value.type else np.int64 for value in self._session.get_inputs()
        }
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self.english_only = self._tokenizer.get_vocab_size() == _ENGLISH_VOCABULARY

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text: above zero it probably answers the question."""
        with ThreadPoolExecutor(_THREADS, "citelode-rank") as pool:
            return list(pool.map(lambda text: self._score(question, text), texts))

    def _score(self, question: str, text: str) -> float:
        pair = self._tokenizer.encode((question, text), encode_special_tokens=True)
        fields = {"input_ids": pair.ids, "token_type_ids": pair.type_ids, "attention_mask": pair.attention_mask}
        feed = {name: np.array([fields[name]], kind) for name, kind in self._inputs.items()}
        return float(self._session.run(None, feed)[0].flat[-1])
