"""Commands that search."""

import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from retrieval.cli.shared import FILE, json_option, progress_bar, read_file, show, workspace, write_file
from retrieval.errors import UnavailableError
from retrieval.result import Row
from retrieval.services.evaluating import agent_directory, evaluate, searchable_scope
from retrieval.services.exporting import junit, results_table
from retrieval.services.reporting import report_html
from retrieval.services.testing import run_test
from retrieval.sources.expected import Directory
from retrieval.sources.phrases import read_cases
from retrieval.sources.tables import MAX_BYTES
from retrieval.tuning.metrics import Share, headline
from retrieval.tuning.runs import Run
from retrieval.words import LANGUAGES


@click.command("test")
@click.argument("phrase")
@click.option("--agent", required=True)
@click.option("--tool", help="Search this tool alone.")
@json_option
def test_phrase(phrase: str, agent: str, tool: str | None, as_json: bool) -> None:
    """Search for PHRASE as the agent would, and store the run."""
    try:
        result = run_test(workspace(), phrase, agent, tool).result()
    except UnavailableError as error:
        raise UnavailableError("search.could_not_run", cause=error.message) from error
    if result.reason:
        lines = [f"Nothing was searched. {result.reason}"]
    else:
        verdict = "✓ Match" if result.matched else "× No match"
        lines = [f"{verdict} (minimum {result.min_score}%, searched {result.searched})", *map(_line, result.results)]
        lines += ["Below the minimum:", *map(_line, result.below)] if result.below else []
    show(as_json, result.to_json(), *lines)


def _line(row: Row) -> str:
    note = "  (matches itself, which proves nothing)" if row.matches_itself else ""
    return f"  {row.score:3}%  {row.question or row.key}  [{row.tool}]{note}"


@click.command("evaluate")
@click.argument("file", type=FILE)
@click.option("--agent", required=True)
@click.option("--tool", help="Search this tool alone.")
@click.option("--fail-under", type=click.FloatRange(0, 100), metavar="PCT", help="Exit with 1 if top-1 is lower.")
@click.option("--junit", "junit_file", type=FILE, metavar="XML", help="Write a JUnit file, one test a phrase.")
@click.option("--results", type=FILE, metavar="FILE", help="Write every row, as CSV or, by its ending, xlsx.")
@click.option("--report", type=FILE, metavar="HTML", help="Write a report that opens with no network.")
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language of the report and the rows.")
@json_option
def evaluate_table(
    file: Path,
    agent: str,
    tool: str | None,
    fail_under: float | None,
    junit_file: Path | None,
    results: Path | None,
    report: Path | None,
    lang: str,
    as_json: bool,
) -> None:
    """Run a phrase table (CSV or xlsx). Last runs are left alone."""
    here = workspace()
    directory = agent_directory(here, agent, tool)
    if not directory.items:
        searchable_scope(here, agent, tool)  # Names the cause, where the table would only meet unknown keys.
    cases = read_cases(read_file(file, MAX_BYTES + 1), directory)
    started = perf_counter()
    with progress_bar("Evaluating") as progress:
        run = evaluate(here, searchable_scope(here, agent, tool), cases, progress)
    if junit_file:
        write_file(junit_file, junit(run, perf_counter() - started))
    if results:
        write_file(results, results_table(run, "xlsx" if results.suffix.lower() == ".xlsx" else "csv", lang))
    if report:
        write_file(report, report_html(run, file.stem, lang))
    show(as_json, _run_fields(run, directory), *_run_lines(run, directory))
    top1 = headline(run).top1.percent
    if fail_under is not None and (top1 is None or top1 < fail_under):
        found = "No phrase counts toward top-1" if top1 is None else f"Top-1 is {top1:.2f}%"
        click.echo(f"{found}, and the gate asks for {fail_under:g}%.", err=True)
        sys.exit(1)


def _run_fields(run: Run, directory: Directory) -> dict[str, Any]:
    figures = headline(run)
    shares = {name: getattr(figures, name) for name in ("top1", "top5", "missed", "false_matches")}
    rows = [
        {
            "phrase": outcome.case.phrase,
            "expected": directory.written(outcome.case.expected),
            "group": outcome.case.group,
            "ranked": [directory.key(target) for target in outcome.ranked[:5]],
            "scores": outcome.scores[:5],
            "rank": outcome.rank,
            "top_score": outcome.top_score,
            "matched": outcome.top_score >= run.settings.min_score,
            "is_example": outcome.is_example,
        }
        for outcome in run.outcomes
    ]
    return {
        **{name: share.percent for name, share in shares.items()},
        "mrr": figures.mrr,
        "intervals": {name: share.interval if share.total else None for name, share in shares.items()},
        "counted": figures.top1.total,
        "left_out": figures.left_out,
        "min_score": run.settings.min_score,
        "rows": rows,
    }


def _run_lines(run: Run, directory: Directory) -> list[str]:
    def line(name: str, share: Share) -> str:
        if share.percent is None:
            return f"{name}: no phrases"
        low, high = share.interval
        return f"{name}: {share.percent:.1f}% ({share.count} of {share.total}; 95% interval {low:.0f} to {high:.0f})"

    figures = headline(run)
    lines = [
        f"× {outcome.case.phrase}\n    expected {directory.written(outcome.case.expected)}; "
        f"first was {directory.key(outcome.ranked[0])} at {outcome.top_score}%"
        for outcome in run.failures[:20]
    ]
    lines += [f"Failures in all: {len(run.failures)}", line("Top-1", figures.top1), line("Top-5", figures.top5)]
    lines += [line("Missed", figures.missed), line("False matches", figures.false_matches)]
    return lines + ([f"Left out because they are examples: {figures.left_out}"] if figures.left_out else [])


COMMANDS = (test_phrase, evaluate_table)
