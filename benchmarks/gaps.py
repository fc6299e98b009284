"""Whether a log's gaps find the operations that were taken away: `python -m benchmarks.gaps`."""

from collections import Counter
from pathlib import Path
from statistics import fmean

import click

from benchmarks.bench import Bench, data_option, keep_option, open_bench
from benchmarks.common import print_table
from retrieval.catalog.phrases import Case
from retrieval.services import surveys
from retrieval.services.editing import set_state
from retrieval.services.phrases import add_cases, suite_named

SETS = ("banking-en", "services", "banking-ar", "assistant")
EVERY, FIRST = 6, 15


def found_of_ten(bench: Bench, name: str) -> list[float]:
    """For each way to take every sixth operation; their mean; and the percent of leading gaps that are real.

    An operation is found when most of a leading gap's callers wanted it.
    """
    workspace, found, real = bench.workspace, [], []
    agent = workspace.agents.named(bench.agent(name))
    items, labelled = bench.items(agent.name), bench.cases(agent.name, bench.sets[name]["cases"])
    wanted = {case.phrase: case.expected[0] if case.expected else None for case in labelled}
    add_cases(workspace, suite := suite_named(workspace, agent, "log"), [Case(phrase, None) for phrase in wanted])
    for start in range(EVERY):
        set_state(workspace, removed := [item.target for item in items[start::EVERY]], "off")
        _, survey = surveys.run_and_survey(workspace, agent, suite, mapped=False)
        gaps = [Counter(wanted[case.phrase] for case in gap.cases) for gap in surveys.gaps_of(workspace, survey)]
        named = {target for gap in gaps[:FIRST] for target, count in gap.items() if count > gap.total() / 2}
        found.append(10 * fmean(target in named for target in removed))
        real += [sum(gap[target] for target in (*removed, None)) > gap.total() / 2 for gap in gaps[:FIRST]]
        set_state(workspace, removed, "on")
    return [*found, fmean(found), 100 * fmean(real)]


@click.command()
@data_option
@keep_option
def main(data: Path, keep: Path | None) -> None:
    """RETRIEVAL_MODEL chooses the model."""
    with open_bench(data, keep) as bench:
        rows = [[name, *found_of_ten(bench, name)] for name in SETS]
    header = ["Set", *(f"From no. {start + 1}" for start in range(EVERY)), "Mean", "Real gaps, %"]
    print_table(f"Of 10 removed operations, those among the first {FIRST} gaps", header, rows)


if __name__ == "__main__":
    main()
