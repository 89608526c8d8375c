"""A converted model computes what its weights say."""

import itertools
import json
import random

import pytest
from inference.tiny_model import NAMES, forward, loaded, write_model
from tokenizers import Tokenizer

from citelode.inference.export.vocabulary import export_tokenizer
from citelode.inference.scorers import Reranker

QUESTION = "When is high tide in Brest?"
TEXTS = [
    "Wann ist in Brest Hochwasser?",
    "High tide in Brest comes at 14:20 today.",
    "The lighthouse was painted red in spring.",
    # About 200 tokens, so longer than the window of the local attention layers.
    " ".join(f"On day {day} the tide in Brest was high at {day}:20." for day in range(1, 14)),
]
# From Transformers in float32: each text's cosine with the question, and the start of the last text's vector.
COSINES = [0.944, 0.973, 0.768, 0.942]
VECTOR = [-0.015, -0.036, 0.045, 0.018, -0.042, 0.042, 0.06, 0.016]


@pytest.mark.parametrize("architecture", NAMES)
def test_a_converted_reranker_scores_as_its_weights_do(architecture, tmp_path):
    weights = write_model(tmp_path / "model", architecture)
    reranker = Reranker(loaded(tmp_path / "model", tmp_path / "converted"))
    (score,) = reranker.score("when", [["tide", "is high", "at noon"]])
    logit, attention = forward(weights, architecture, [1, 6, 2, 3, 4, 5, 7, 8, 2], [0] * 3 + [1] * 6)
    assert score.logit == pytest.approx(logit, abs=0.05)
    assert score.shares[0] == pytest.approx(attention[4:6].sum() / attention[4:8].sum(), abs=0.02)


def test_the_default_reranker_scores_as_the_original_does(models):
    texts = [
        "High tide in Brest comes at 14:20 today, and the water then falls until evening.",
        "The lighthouse was painted red in spring.",
    ]
    scores = models.reranker().score(QUESTION, [["", text] for text in texts])
    assert [score.logit for score in scores] == pytest.approx([9.14, -11.243], abs=0.25)  # from Transformers


def test_the_default_embedder_gives_the_vectors_of_the_original(models):
    question, *texts = models.embedder().embed([QUESTION, *TEXTS])
    assert [text @ question for text in texts] == pytest.approx(COSINES, abs=0.01)
    assert list(texts[-1][:8]) == pytest.approx(VECTOR, abs=0.015)


@pytest.mark.parametrize("seed", range(5))
def test_dropping_unreachable_merges_changes_no_token(seed, tmp_path):
    generator = random.Random(seed)
    longer = ["".join(letters) for size in (2, 3, 4, 5) for letters in itertools.product("ab", repeat=size)]
    tokens = ["a", "b", *generator.sample(longer, 45)]
    splits = [[token[:cut], token[cut:]] for token in tokens for cut in range(1, len(token))]
    merges = [split for split in splits if set(split) <= set(tokens)]
    model = {"type": "BPE", "vocab": {token: index for index, token in enumerate(tokens)}, "merges": merges}
    (tmp_path / "full.json").write_text(json.dumps({"version": "1.0", "added_tokens": [], "model": model}))

    export_tokenizer(tmp_path / "full.json", tmp_path / "small.json")

    assert len(json.loads((tmp_path / "small.json").read_text())["model"]["merges"]) < len(tokens) < len(merges)
    full, small = (Tokenizer.from_file(tmp_path / name).compile() for name in ("full.json", "small.json"))
    for _ in range(200):
        text = "".join(generator.choices("ab", k=generator.randint(1, 30)))
        assert list(small.encode(text).ids) == list(full.encode(text).ids)
