"""A model in memory: its tokenizer, and its graph in ONNX Runtime. No other module imports either library."""

import itertools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from citelode.inference.files import MAX_TOKENS, ModelFiles
from citelode.inference.scorers import PassageScore
from citelode.workers.limits import return_freed_memory

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library starts

import onnxruntime

# No token is longer than this in ordinary text, so a longer input is cut before the tokenizer spends time on it.
_MAX_CHARS = MAX_TOKENS * 32
_MIN_ATTENTION = 1e-5  # for a part that the token limit cut off, so that every share has a logarithm


class Session:
    """A loaded reranker or embedder, which reads one text at a time. Any thread may use it."""

    def __init__(self, files: ModelFiles) -> None:
        # The tokenizer comes first, so that the graph can reuse the memory that building it takes.
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        del tokenizer
        return_freed_memory()

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Each text runs on one thread, and several texts at once: the runtime's own pool spins while it waits.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it keeps a plan for every input length
        if files.source is not None:  # our export writes fused operators, so optimizing would only slow the start
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._runtime = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        self._input_types = {
            value.name: np.int32 if value.type == "tensor(int32)" else np.int64 for value in self._runtime.get_inputs()
        }
        self._output_names: list[str] = [value.name for value in self._runtime.get_outputs()]
        return_freed_memory()  # loading frees about as much as it keeps

    @property
    def vocabulary_size(self) -> int:
        return self._tokenizer.get_vocab_size()

    def has_token(self, token: str) -> bool:
        return self._tokenizer.token_to_id(token) is not None

    def score(self, question: str, passage: Sequence[str]) -> PassageScore:
        """`passage` is its context followed by its parts."""
        pair = self._encode(question, " ".join(passage))
        if self._output_names == ["logits", "attention"]:
            logits, attention = self._run(pair, self._output_names)
        else:  # a user's ready ONNX file has only the score
            (logits,) = self._run(pair, self._output_names[:1])
            attention = np.ones(len(pair))

        context, *parts = passage
        first_part = len(self._encode(question, context)) - 1  # less the closing [SEP]
        edges = itertools.accumulate(map(self._count_tokens, parts), initial=first_part)
        masses = [float(attention[start:end].sum()) + _MIN_ATTENTION for start, end in itertools.pairwise(edges)]
        total = sum(masses)
        return PassageScore(float(logits.flat[-1]), tuple(mass / total for mass in masses))

    def embed(self, text: str) -> NDArray[np.float32]:
        (states,) = self._run(self._encode(text), self._output_names[:1])
        # A user's ready ONNX file may give every token's vector. The first is the text's.
        vector = states.reshape(-1, states.shape[-1])[0]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def _encode(self, first: str, second: str | None = None) -> Encoding:
        """A text or a pair, as the model reads it. A `[SEP]` in the text stays text."""
        text = _encodable(first) if second is None else (_encodable(first), _encodable(second))
        return self._tokenizer.encode(text, encode_special_tokens=True)

    def _count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(_encodable(text), add_special_tokens=False, encode_special_tokens=True))

    def _run(self, encoding: Encoding, outputs: list[str]) -> list[NDArray[Any]]:
        fields = {
            "input_ids": encoding.ids,
            "token_type_ids": encoding.type_ids,
            "attention_mask": encoding.attention_mask,
        }
        feed = {name: np.array([fields[name]], dtype) for name, dtype in self._input_types.items()}
        results: list[NDArray[Any]] = self._runtime.run(outputs, feed)
        return results


def _encodable(text: str) -> str:
    """The tokenizer refuses half a surrogate pair, which JSON can carry."""
    return text[:_MAX_CHARS].encode(errors="replace").decode()
