"""Train the block model on a labelled page set, or cross-validate it by site.

    python training/content/train.py FOLDER                   writes the model into the package
    python training/content/train.py FOLDER --outputs FILE    writes each page as read without seeing its site

docs/extraction.md describes FOLDER.
"""

import argparse
import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fit
import numpy as np
from examples import FOLDS, Example, example_of, fold_of, pages

from citelode.convert.html import page
from citelode.convert.html.content import features, model
from citelode.convert.html.content.bags import Array
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.parsed import parse_page


def train(examples: Sequence[Example]) -> model.ContentModel:
    # The trees must see the vocabulary as it will be in use, on sites that it was not learned from.
    vocabularies = {
        fold: fit.learn_vocabulary([example for example in examples if example.fold != fold])
        for fold in {example.fold for example in examples}
    }
    matrices = [
        np.concatenate([e.features, features.matrix(vocabularies[e.fold].describe(e.stats), e.stats.count)])
        for e in examples
    ]
    vocabulary = fit.learn_vocabulary(examples)
    sample = parse_page("<p>Any page names the features.", "")
    described = model.describe(PageStats(sample), sample, vocabulary)
    names = [f"{name} {row}" for name, values in described for row in range(values.size // values.shape[-1])]
    return model.ContentModel(vocabulary, fit.learn_trees(examples, matrices), names)


def save(trained: model.ContentModel, path: Path) -> None:
    """Write what `ContentModel.load` reads."""
    arrays: dict[str, Any] = dataclasses.asdict(trained.forest)
    arrays["feature_names"] = _packed(trained.feature_names)
    for name, weights in (("names", trained.vocabulary.in_names), ("text", trained.vocabulary.in_text)):
        arrays[f"{name}_words"] = _packed(list(weights))
        arrays[f"{name}_percent"] = np.array([round(100 * weight) for weight in weights.values()], np.int8)
    np.savez_compressed(path, **arrays)


def _packed(words: list[str]) -> Array:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def cross_validate(folder: Path, examples: Sequence[Example], outputs: Path) -> None:
    models = [train([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    with outputs.open("w", encoding="utf-8") as file:
        for truth, html in pages(folder):
            read = page.convert(html, url=truth["url"] or "", model=models[fold_of(truth)]).page
            date = read.date.isoformat() if read.date else None
            line = {"id": truth["id"], "markdown": read.markdown, "title": read.title, "date": date}
            print(json.dumps(line), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--outputs", type=Path)
    options = parser.parse_args()
    examples = [example for truth, html in pages(options.folder) if (example := example_of(truth, html))]
    if options.outputs:
        cross_validate(options.folder, examples, options.outputs)
    else:
        save(train(examples), model.SHIPPED_PATH)


if __name__ == "__main__":
    main()
