"""Bags of words and their weights, against the same sums in plain Python."""

import random

import numpy as np
import pytest

from citelode.convert.html.content.bags import BagsOfWords
from citelode.convert.html.content.names import words_of

WORDS = ["menu", "post", "body", "side", "footer", "card", "title"]


@pytest.mark.parametrize("seed", range(20))
def test_each_string_gets_the_sums_of_its_own_words(seed):
    draw = random.Random(seed)
    expected = [draw.choices(WORDS, k=draw.randrange(4)) for _ in range(12)]
    weights = {word: draw.randrange(-8, 8) / 4 for word in draw.sample(WORDS, seed % len(WORDS))}

    bags = BagsOfWords([" ".join(words) for words in expected], words_of)

    sums = bags.reduce(np.add, bags.for_each_word([weights.get(word, 0) for word in bags.vocabulary], np.float32))
    assert sums.tolist() == [sum(weights.get(word, 0) for word in words) for words in expected]
    menus = bags.reduce(np.add, bags.for_each_word(word == "menu" for word in bags.vocabulary))
    assert menus.tolist() == [words.count("menu") for words in expected]
    for count in (1, 5, 12):
        assert bags.distinct_words(count) == len({word for words in expected[:count] for word in words})
