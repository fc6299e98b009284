"""Top-1 accuracy beside the peers, and how the default minimum behaves: `python -m benchmarks.accuracy`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import click

from benchmarks.common import DATA, add_tool, print_machine, print_table
from retrieval import settings
from retrieval.catalog.phrases import Case
from retrieval.catalog.records import Item, ModelChoice
from retrieval.search.scoring import Matrix
from retrieval.services.agents import configure_agent
from retrieval.services.editing import add_examples
from retrieval.services.evaluating import agent_directory, evaluate
from retrieval.services.workspaces import Workspace, open_workspace
from retrieval.sources.phrases import read_cases
from retrieval.tuning.metrics import Share, headline
from retrieval.tuning.runs import Run


class Bench:
    def __init__(self, workspace: Workspace, data: Path) -> None:
        self.workspace, self.data = workspace, data

    @classmethod
    def emptied(cls, folder: Path, data: Path) -> "Bench":
        """Only the vectors of an earlier run in that folder are kept."""
        workspace = open_workspace(folder=folder / "accuracy-benchmark")
        for tool in workspace.tools.all():
            workspace.tools.delete(tool)
        for agent in workspace.agents.all():
            workspace.agents.delete(agent)
        return cls(workspace, data)

    def cases(self, agent: str, file: str) -> list[Case]:
        return read_cases((self.data / file).read_bytes(), agent_directory(self.workspace, agent))

    def run(self, agent: str, cases: Sequence[Case]) -> Run:
        return evaluate(self.workspace, self.workspace.searcher.scope(agent), cases)

    def top1(self, agent: str, cases: Sequence[Case]) -> float:
        return headline(self.run(agent, cases)).top1.percent or 0.0

    def items(self, agent: str) -> list[Item]:
        return list(agent_directory(self.workspace, agent).items.values())

    def teach(self, examples: Sequence[Case]) -> None:
        add_examples(self.workspace, [((case.expected or ())[0], case.phrase) for case in examples])

    def teach_half(self, agent: str, cases: Sequence[Case], examples: Sequence[Case]) -> list[float]:
        """Every second operation gets its examples. Returns the change in top-1 for that half, and the other."""
        taught = {item.target for item in self.items(agent)[::2]}
        halves = [[c for c in cases if c.expected and (c.expected[0] in taught) == own] for own in (True, False)]
        before = [self.top1(agent, half) for half in halves]
        self.teach([example for example in examples if (example.expected or ())[0] in taught])
        return [self.top1(agent, half) - was for half, was in zip(halves, before, strict=True)]

    def peer_top1(self, agent: str, cases: Sequence[Case], peer: str) -> float:
        from benchmarks import peers  # Its packages are optional, and other benchmarks use this class.

        model = peers.CHROMA_MODEL if peer == "chroma" else settings.model_name()
        embedder = self.workspace.searcher.scorer(ModelChoice(model), "tuned").embedder

        def encode(texts: Sequence[str]) -> Matrix:
            return embedder.embed(texts, "query")

        items, in_scope = self.items(agent), [case for case in cases if case.expected]
        rivals = (
            [peers.Chroma(items, encode)]
            if peer == "chroma"
            else [peers.Router(items, encode, a) for a in ("mean", "max")]
        )
        scores = []
        for rival in rivals:
            firsts = zip(rival.first([case.phrase for case in in_scope]), in_scope, strict=True)
            scores.append(
                Share.of(key in [target.key for target in case.expected or ()] for key, case in firsts).percent
            )
        return max(score or 0.0 for score in scores)


def accuracy(bench: Bench, sets: dict[str, dict[str, str]]) -> None:
    rows: list[list[object]] = []
    halves: list[list[object]] = []
    for name, files in sets.items():
        add_tool(bench.workspace, (bench.data / files["spec"]).read_bytes(), name, name)
        cases = bench.cases(name, files["cases"])
        configure_agent(bench.workspace, bench.workspace.agents.named(name), scoring="plain")
        plain = bench.top1(name, cases)
        configure_agent(bench.workspace, bench.workspace.agents.named(name), scoring="tuned")
        row = [bench.peer_top1(name, cases, "chroma"), bench.peer_top1(name, cases, "router"), plain]
        rows.append([name, sum(bool(case.expected) for case in cases), *row, bench.top1(name, cases), None, None])
        if files["examples"]:
            examples = bench.cases(name, files["examples"])
            halves.append([name, *bench.teach_half(name, cases, examples)])
            bench.teach(examples)
            rows[-1][-2:] = bench.peer_top1(name, cases, "router"), bench.top1(name, cases)
    header = ["Set", "Phrases", "Chroma", "Router", "Plain", "Tuned", "Router + examples", "Tuned + examples"]
    print_table("Top-1 %", header, [*rows, ["Mean", None, *_means(rows, 2)]])
    header = ["Set", "Half with examples", "Other half"]
    print_table("Examples on every second operation: change in top-1", header, [*halves, ["Mean", *_means(halves, 1)]])


def _means(rows: list[list[object]], start: int) -> list[float]:
    return [
        fmean(cell for cell in column if isinstance(cell, float)) for column in list(zip(*rows, strict=True))[start:]
    ]


def minimum(bench: Bench, sets: dict[str, dict[str, str]]) -> None:
    for name in ("assistant", "banking-ar", "tmdb"):
        add_tool(bench.workspace, (bench.data / sets[name]["spec"]).read_bytes(), f"bare {name}", f"bare {name}")
    assistant, arabic = (bench.cases(f"bare {name}", sets[name]["cases"]) for name in ("assistant", "banking-ar"))
    checks = [
        ("assistant, in scope: match", "assistant", [case for case in assistant if case.expected], True),
        ("assistant, out of scope: no match", "assistant", [case for case in assistant if not case.expected], False),
        ("banking-ar on the English banking spec: match", "banking-ar", arabic, True),
        ("banking-ar on tmdb: no match", "tmdb", [replace(case, expected=()) for case in arabic], False),
    ]
    rows = []
    for label, name, cases, wanted in checks:
        row: list[object] = [label]
        for scoring in ("tuned", "plain"):
            agent = configure_agent(bench.workspace, bench.workspace.agents.named(f"bare {name}"), scoring=scoring)
            outcomes = bench.run(agent.name, cases).outcomes
            row.append(Share.of((outcome.top_score >= agent.min_score) == wanted for outcome in outcomes).percent)
        rows.append(row)
    print_table("At the default minimum, descriptions only, %", ["Phrases", "Tuned", "Plain"], rows)


def across_languages(bench: Bench, sets: dict[str, dict[str, str]]) -> None:
    rows = []
    for callers, examples in (("banking-en", "banking-ar"), ("banking-ar", "banking-en")):
        name = f"across {callers}"
        add_tool(bench.workspace, (bench.data / sets[callers]["spec"]).read_bytes(), name, name)
        cases = bench.cases(name, sets[callers]["cases"])
        changes = bench.teach_half(name, cases, taught := bench.cases(name, sets[examples]["examples"]))
        bench.teach(taught)
        rows.append([callers, examples, *changes, bench.top1(name, cases)])
    header = ["Callers", "Examples", "Half with examples", "Other half", "Top-1 with all"]
    print_table("Examples in the other language", header, rows)


def split_by_tag(bench: Bench, files: dict[str, str]) -> None:
    spec = json.loads((bench.data / files["spec"]).read_bytes())
    add_tool(bench.workspace, json.dumps(spec).encode(), "whole", "whole")
    by_tag: dict[str, dict[str, object]] = {}
    for path, methods in spec["paths"].items():
        by_tag.setdefault(next(iter(methods.values()))["tags"][0], {})[path] = methods
    for tag, paths in by_tag.items():
        add_tool(bench.workspace, json.dumps(spec | {"paths": paths}).encode(), f"tag {tag}", "split")
    row = [bench.top1(agent, bench.cases(agent, files["cases"])) for agent in ("whole", "split")]
    print_table("services, top-1 %", ["One tool", f"{len(by_tag)} tools"], [row])


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA, help="The folder of sets.json.")
@click.option("--keep", type=click.Path(path_type=Path), help="A scratch folder whose vectors later runs reuse.")
def main(data: Path, keep: Path | None) -> None:
    """RETRIEVAL_MODEL chooses the model."""
    sets = json.loads((data / "sets.json").read_bytes())
    print_machine(settings.model_name())
    with TemporaryDirectory() as scratch:
        bench = Bench.emptied(keep or Path(scratch), data)
        accuracy(bench, sets)
        across_languages(bench, sets)
        minimum(bench, sets)
        split_by_tag(bench, sets["services"])
        bench.workspace.database.close()


if __name__ == "__main__":
    main()
