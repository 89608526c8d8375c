"""The graph of a BERT or XLM-RoBERTa cross-encoder: one unpadded pair in, its logit and attention out."""

from typing import NamedTuple

import numpy as np

from citelode.errors import ModelError
from citelode.inference.export.checkpoint import Checkpoint
from citelode.inference.export.graph import RUNTIME_DOMAIN, GraphBuilder


class _LayerNames(NamedTuple):
    encoder: str
    pooler: str
    classifier: str


_ARCHITECTURES = {
    "bert": _LayerNames("bert", "bert.pooler.dense", "classifier"),
    "xlm-roberta": _LayerNames("roberta", "classifier.dense", "classifier.out_proj"),
}


def build_reranker(checkpoint: Checkpoint, graph: GraphBuilder) -> None:
    config = checkpoint.config
    if (
        config.get("model_type") not in _ARCHITECTURES
        or config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
        or len(config.get("id2label", ())) != 1
    ):
        raise ModelError("only BERT and XLM-RoBERTa cross-encoders with one score can be converted", kind="unsupported")
    _Bert(checkpoint, graph).build()


class _Bert:
    def __init__(self, checkpoint: Checkpoint, graph: GraphBuilder) -> None:
        self._checkpoint = checkpoint
        self._config = checkpoint.config
        self._graph = graph
        self._names = _ARCHITECTURES[self._config["model_type"]]
        self._heads = self._config["num_attention_heads"]

    def build(self) -> None:
        graph = self._graph
        layers = [f"{self._names.encoder}.encoder.layer.{index}" for index in range(self._config["num_hidden_layers"])]
        *inner_layers, last_layer = layers

        state = self._embeddings()
        for layer in inner_layers:
            state = self._layer(layer, state, *self._queries_keys_values(layer, state, state))

        # The classifier reads only the first token, so the last layer need compute no other.
        first = graph.first_tokens(state, 1)
        query, keys, values = self._queries_keys_values(last_layer, first, state)
        first = self._layer(last_layer, first, query, keys, values)

        pooled = graph.node("Tanh", self._exact_linear(first, self._names.pooler))
        graph.output(self._exact_linear(pooled, self._names.classifier), "logits", [1, 1, 1])
        graph.output(self._mean_attention(query, keys), "attention", ["tokens"])

    def _embeddings(self) -> str:
        graph = self._graph
        name = f"{self._names.encoder}.embeddings"
        is_roberta = self._names.encoder == "roberta"
        ids = graph.token_input("input_ids")
        positions = self._checkpoint.weight(f"{name}.position_embeddings")
        types = self._checkpoint.weight(f"{name}.token_type_embeddings")
        if is_roberta:  # its positions start after the padding token's id, and it has one token type
            positions = positions[self._config["pad_token_id"] + 1 :] + types[0]

        length = graph.node("Shape", ids, start=1)
        added = graph.node("Slice", graph.constant(positions), graph.integers(0), length)
        if not is_roberta:
            type_rows = graph.node("Gather", graph.constant(types), graph.token_input("token_type_ids"))
            added = graph.node("Add", added, type_rows)
        words = graph.lookup(self._checkpoint.stored(f"{name}.word_embeddings.weight"), ids)
        return self._add_and_normalize(words, added, f"{name}.LayerNorm")

    def _queries_keys_values(self, layer: str, attending: str, attended: str) -> tuple[str, str, str]:
        return (
            self._linear(attending, f"{layer}.attention.self.query"),
            self._linear(attended, f"{layer}.attention.self.key"),
            self._linear(attended, f"{layer}.attention.self.value"),
        )

    def _layer(self, layer: str, state: str, queries: str, keys: str, values: str) -> str:
        graph = self._graph
        mixed = graph.node("MultiHeadAttention", queries, keys, values, domain=RUNTIME_DOMAIN, num_heads=self._heads)
        mixed = self._linear(mixed, f"{layer}.attention.output.dense")
        state = self._add_and_normalize(mixed, state, f"{layer}.attention.output.LayerNorm")

        inner = graph.node("Gelu", self._linear(state, f"{layer}.intermediate.dense"), domain=RUNTIME_DOMAIN)
        outer = self._linear(inner, f"{layer}.output.dense")
        return self._add_and_normalize(outer, state, f"{layer}.output.LayerNorm")

    def _mean_attention(self, query: str, keys: str) -> str:
        """How much the first token attends to each token, as a mean over the heads."""
        graph = self._graph
        head_size = self._config["hidden_size"] // self._heads
        scaled = graph.node("Mul", query, graph.constant(np.array(head_size**-0.5, np.float32)))
        products = graph.node("Reshape", graph.node("Mul", keys, scaled), graph.integers(-1, self._heads, head_size))
        scores = graph.node("ReduceSum", products, graph.integers(2), keepdims=0)
        return graph.node("ReduceMean", graph.node("Softmax", scores, axis=0), axes=[1], keepdims=0)

    def _linear(self, value: str, name: str) -> str:
        return self._graph.linear(value, self._checkpoint.weight(name), self._checkpoint.bias(name))

    def _exact_linear(self, value: str, name: str) -> str:
        """A linear layer in float32."""
        graph = self._graph
        product = graph.node("MatMul", value, graph.constant(self._checkpoint.weight(name).T))
        return graph.node("Add", product, graph.constant(self._checkpoint.bias(name)))

    def _add_and_normalize(self, value: str, residual: str, name: str) -> str:
        graph = self._graph
        scale = graph.constant(self._checkpoint.weight(name))
        bias = graph.constant(self._checkpoint.bias(name))
        total = graph.node("Add", value, residual)
        return graph.node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])
