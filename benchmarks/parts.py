"""Requests with several parts, and the second searches for those parts that the first results leave open."""

import itertools
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from benchmarks.bench import Bench, report
from benchmarks.measure import Job, Outcome, compare
from tests.support.documents import article

_CALLS = 4
_OTHER_RESULTS = 12
_TOPICS = {
    "What opens the locker named {}?": "The locker named {} opens with the brass key.",
    "How heavy is the locker named {}?": "The locker named {} is heavy: it weighs 48 kilograms.",
}


def run(bench: Bench) -> None:
    """Twelve parts are four real requests of three, joined. Each part's search finds its request's pages."""
    for parts, joined in ((2, 1), (3, 4)):
        fitting = [each for each in bench.data.compound_questions if len(each["parts"]) == parts]
        groups = [bench.draw(fitting, joined, turn) for turn in range(_CALLS)]
        for what, has_guess in (("without expect", False), ("with expect", True)):
            jobs = [_joined(bench, group, turn, has_guess=has_guess) for turn, group in enumerate(groups)]
            compare(bench, f"{parts * joined} parts, {what}", jobs)


def second_searches(bench: Bench) -> None:
    """Two things are asked about each of some lockers, and each answer is on a page that only its part's search finds.

    The first searches cover each locker and each topic once, which leaves half of the parts open.
    """
    for lockers in (2, 3):  # three further searches are the most that a call makes
        jobs = [
            _lockers(bench, [f"K{lockers}{turn}{number}" for number in range(lockers)], turn) for turn in range(_CALLS)
        ]
        outcomes = compare(bench, f"{lockers * len(_TOPICS)} parts, half of them open", jobs)
        searches = list(map(_later_searches, outcomes))
        report("  second searches in a call", least=min(searches), mean=float(mean(searches)))
        if not all(searches):
            raise RuntimeError("A call made no second search.")


def _joined(bench: Bench, requests: Sequence[Mapping[str, Any]], turn: int, *, has_guess: bool) -> Job:
    results = {}
    for request in requests:
        files = dict.fromkeys([*request["gold_pages"], *request["files"]])
        # Each turn has addresses of its own, so that no page is in the cache.
        urls = tuple(f"{bench.site}/manuals/{file}?turn={turn}" for file in files)
        results |= dict.fromkeys(request["parts"], urls)
    query = " ".join(request["question"] for request in requests)
    in_turn = itertools.chain.from_iterable(zip(*results.values(), strict=False))
    bench.let_find(results | {query: list(dict.fromkeys(in_turn))})
    arguments = {"query": query, "parts": list(results)}
    if has_guess:
        arguments["expect"] = "; ".join(request["wording"] for request in requests)
    return Job("deep_search", arguments, [need for request in requests for need in request["needs"]])


def _lockers(bench: Bench, names: Sequence[str], turn: int) -> Job:
    facts = {question.format(name): answer.format(name) for name in names for question, answer in _TOPICS.items()}
    query = f"Compare the keys and weights of the lockers {', '.join(names)}"
    drawn = bench.draw(list(bench.data.urls), _OTHER_RESULTS * (len(facts) + 1), turn)
    others = [[f"{bench.site}/page/{name}" for name in drawn[at :: len(facts) + 1]] for at in range(len(facts) + 1)]
    results = {query: others.pop()}
    for part, fact in facts.items():
        results[part] = [bench.publish(article(f"<p>{fact}</p>", title="Lockers").encode(), ".html"), *others.pop()]
    bench.let_find(results)
    return Job("deep_search", {"query": query, "parts": list(facts)}, [[fact] for fact in facts.values()])


def _later_searches(outcome: Outcome) -> int:
    """How many searches came after a page had been asked for."""
    return list(itertools.dropwhile(lambda path: path == "/search", outcome.requests)).count("/search")
