"""Taking tuning and results away."""

from typing import Literal
from xml.etree import ElementTree

from retrieval.catalog.records import Agent, Tool
from retrieval.catalog.suites import Suite
from retrieval.errors import RetrievalError
from retrieval.search.passages import boilerplate_of
from retrieval.services.evaluating import agent_directory
from retrieval.services.workspaces import Workspace
from retrieval.sources.expected import NONE
from retrieval.sources.formats import SOURCES
from retrieval.sources.openapi.document import decode, is_json
from retrieval.sources.openapi.export import Export
from retrieval.sources.phrases import write_cases
from retrieval.sources.tables import Format, write_table
from retrieval.tuning.runs import Outcome, Run
from retrieval.words import message

SpecFormat = Literal["openapi", "overlay"]
_RESULT_COLUMNS = ("phrase", "expected", "group", "verdict", "rank", "first", "score", "is_example")


def export_spec(workspace: Workspace, tool: Tool, kind: SpecFormat) -> str:
    with workspace.database.read():
        tool = workspace.tools.current(tool.id)
        content, items = workspace.tools.spec(tool), workspace.items.of(tool)
    if content is None or not tool.has_source:
        raise RetrievalError("input.nothing_to_export", tool=tool.name)
    # An import finds boilerplate by counting, and edits change the counts.
    differs = set(boilerplate_of([item.wording.description for item in items])) != tool.boilerplate
    boilerplate = sorted(tool.boilerplate) if differs else None
    if kind == "overlay":
        return Export(content, items, boilerplate).overlay(f"Tuned wording for {tool.name}")
    return SOURCES[tool.kind].export(content, items, boilerplate)


def export_name(workspace: Workspace, tool: Tool, kind: SpecFormat) -> str:
    return f"{kind}.{'json' if is_json(decode(workspace.tools.spec(tool) or b'')) else 'yaml'}"


def suite_table(workspace: Workspace, agent: Agent, suite: Suite, arabic: bool) -> bytes:
    with workspace.database.read():
        shown = [case for case in workspace.cases.of(suite) if case.visibility == "shown"]
        return write_cases(shown, agent_directory(workspace, agent.name), "xlsx", arabic)


def expected_label(run: Run, outcome: Outcome, nothing: str = NONE) -> str:
    return " | ".join(run.labels[target] for target in outcome.expected) or (
        "" if outcome.case.expected is None else nothing
    )


def results_table(run: Run, kind: Format, language: str = "en") -> bytes:
    rows = (
        [
            outcome.case.phrase,
            expected_label(run, outcome),
            outcome.case.group,
            message(f"verdict.{outcome.verdict(run.settings.min_score)}").text(language),
            outcome.rank,
            run.labels[outcome.ranked[0]],
            outcome.top_score,
            message("common.yes").text(language) if outcome.is_example else "",
        ]
        for outcome in run.outcomes
    )
    return write_table(
        [message(f"column.{name}").text(language) for name in _RESULT_COLUMNS], rows, kind, language == "ar"
    )


def junit(run: Run, seconds: float = 0) -> bytes:
    """One test for each phrase, with an equal share of the time. One that is also an example is skipped."""
    each = f"{seconds / max(len(run.outcomes), 1):.3f}"
    suite = ElementTree.Element("testsuite", name=run.settings.agent, tests=str(len(run.outcomes)), errors="0")
    for outcome in run.outcomes:
        expected = expected_label(run, outcome)
        case = ElementTree.SubElement(suite, "testcase", classname=expected, name=outcome.case.phrase, time=each)
        if outcome.is_example:
            ElementTree.SubElement(case, "skipped", message="The phrase is an example, and matches itself.")
        elif not run.passed(outcome):
            first = f"{run.labels[outcome.ranked[0]]} at {outcome.top_score}%"
            text = f"Expected {expected}. First was {first}, and the minimum is {run.settings.min_score}%."
            ElementTree.SubElement(case, "failure", type=outcome.verdict(run.settings.min_score), message=text)
    suite.set("time", f"{seconds:.3f}")
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content
