"""A small random cross-encoder, and the textbook forward pass to compare its conversion with."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

from citelode import Settings
from citelode.inference.loader import ModelLoader

WORDS = ["[UNK]", "[CLS]", "[SEP]", "tide", "is", "high", "when", "at", "noon"]
WIDTH, HEADS, LAYERS = 16, 2, 2
NAMES = {
    "bert": ("bert", "bert.pooler.dense", "classifier"),
    "xlm-roberta": ("roberta", "classifier.dense", "classifier.out_proj"),
}


def write_model(folder, architecture="bert"):
    """Save a random cross-encoder as Transformers would, and return its weights."""
    prefix, pooler, head = NAMES[architecture]
    shapes = {pooler: (WIDTH, WIDTH), head: (1, WIDTH), f"{prefix}.embeddings.LayerNorm": (WIDTH,)}
    for number in range(LAYERS):
        layer = f"{prefix}.encoder.layer.{number}"
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = WIDTH, WIDTH
        shapes |= {f"{layer}.intermediate.dense": (32, WIDTH), f"{layer}.output.dense": (WIDTH, 32)}
        shapes |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    random = np.random.default_rng(1)
    weights = {f"{name}.weight": random.normal(len(shape) == 1, 0.3, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": random.normal(0, 0.1, shape[0]) for name, shape in shapes.items()}
    for name, rows in (("word", len(WORDS)), ("position", 300), ("token_type", 2 if prefix == "bert" else 1)):
        weights[f"{prefix}.embeddings.{name}_embeddings.weight"] = random.normal(0, 1, (rows, WIDTH))
    config = {"model_type": architecture, "hidden_act": "gelu", "hidden_size": WIDTH, "id2label": {"0": "score"}}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "layer_norm_eps": 1e-5, "pad_token_id": 1}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
    }
    folder.mkdir()
    save_file({name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights


def forward(weights, architecture, ids, types):
    """The textbook forward pass: the score, and the first token's attention in the last layer."""
    prefix, pooler, head = NAMES[architecture]

    def linear(value, name):
        return value @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normal(value, name):
        value = (value - value.mean(-1, keepdims=True)) / value.std(-1, keepdims=True)
        return value * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)), "token_type": types}
    if prefix == "roberta":
        rows |= {"position": np.arange(len(ids)) + 2, "token_type": [0] * len(ids)}
    state = sum(weights[f"{prefix}.embeddings.{name}_embeddings.weight"][row] for name, row in rows.items())
    state = normal(state, f"{prefix}.embeddings.LayerNorm")
    for layer in (f"{prefix}.encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            linear(state, f"{layer}.attention.self.{name}").reshape(len(ids), HEADS, -1)
            for name in ("query", "key", "value")
        )
        attention = np.exp(np.einsum("qhd,khd->hqk", query, key) / math.sqrt(WIDTH / HEADS))
        attention /= attention.sum(-1, keepdims=True)
        mixed = np.einsum("hqk,khd->qhd", attention, value).reshape(len(ids), -1)
        state = normal(state + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output.LayerNorm")
        inner = linear(state, f"{layer}.intermediate.dense")
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        state = normal(state + linear(inner, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return linear(np.tanh(linear(state[0], pooler)), head)[0], attention[:, 0].mean(0)


def loaded(name, model_dir, task="reranker"):
    """A loader that has made its attempt, as in a new process."""
    loader = ModelLoader(task, str(name), Settings(model_dir=model_dir, idle_seconds=10))
    loader.wait()
    return loader
