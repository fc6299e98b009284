"""Chooses each weight of the score with one set left out in turn: `python -m benchmarks.weights`."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

import click

from benchmarks.bench import Bench, data_option, keep_option, open_bench
from benchmarks.common import print_table
from retrieval.search.scoring import WEIGHTS, Weights, strengths

TRIED = {
    "nearest": (0.0, 0.25, 0.5),
    "spelling": (0.0, 0.15, 0.3, 0.45),
    "handicap": (0.0, 0.1, 0.15, 0.2, 0.3),
    "foreign_example": (0.0, 0.33, 0.67, 1.0),
}
Trial = Callable[[Weights], float]


def trials(bench: Bench, name: str) -> Iterator[Trial]:
    """A set's top-1 with no examples, with examples on every second operation, and with all."""
    agent, files = bench.agent(name), bench.sets[name]
    cases = [case for case in bench.cases(agent, files["cases"]) if case.expected]

    def trial() -> Trial:
        scope = bench.workspace.searcher.scope(agent)
        panel, targets = scope.snapshots[0].panel, list(scope.entries)
        batches = list(scope.scorer.queries([case.phrase for case in cases], keep=True))

        def top1(weights: Weights) -> float:
            tables = (strengths(batch, panel, scope.scorer.scale, weights) for batch in batches)
            firsts = [targets[first] for table in tables for first in table.argmax(axis=1)]
            return 100 * fmean(first in (case.expected or ()) for first, case in zip(firsts, cases, strict=True))

        return top1

    yield trial()
    if files["examples"]:
        bench.teach_half(agent, cases, examples := bench.cases(agent, files["examples"]))
        yield trial()
        bench.teach(examples)
        yield trial()


def choice(weight: str, by_set: dict[str, list[Trial]]) -> list[object]:
    """The other weights stay as they are."""
    top1 = {
        value: {name: fmean(run(WEIGHTS._replace(**{weight: value})) for run in own) for name, own in by_set.items()}
        for value in TRIED[weight]
    }
    best = {
        left_out: max(top1, key=lambda value: sum(top1[value].values()) - top1[value][left_out]) for left_out in by_set
    }
    return [
        weight,
        str(getattr(WEIGHTS, weight)),
        ", ".join(f"{value}: {fmean(figures.values()):.1f}" for value, figures in top1.items()),
        ", ".join(f"{value} ({count})" for value, count in Counter(best.values()).most_common()),
        fmean(top1[value][left_out] for left_out, value in best.items()),
    ]


@click.command()
@data_option
@keep_option
def main(data: Path, keep: Path | None) -> None:
    """RETRIEVAL_MODEL chooses the model."""
    with open_bench(data, keep) as bench:
        by_set = {name: list(trials(bench, name)) for name in bench.sets}
        header = ["Weight", "In use", "Mean top-1 % by value", "Chosen (times)", "On the sets left out"]
        print_table("Weights", header, (choice(weight, by_set) for weight in TRIED))


if __name__ == "__main__":
    main()
