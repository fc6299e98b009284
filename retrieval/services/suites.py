"""Running suites, and trying drafts against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from retrieval.catalog.jobs import Job, Subject
from retrieval.catalog.phrases import Case
from retrieval.catalog.records import Agent, Item, Tool, Wording
from retrieval.catalog.suites import Suite
from retrieval.errors import RetrievalError
from retrieval.search.embedder import Progress
from retrieval.search.scope import basis_of
from retrieval.services import jobs
from retrieval.services.editing import drafted, locked_identities
from retrieval.services.evaluating import evaluate, searchable_scope
from retrieval.services.workspaces import Workspace
from retrieval.tuning.advice import Suggestion, suggest_examples
from retrieval.tuning.comparison import Comparison, compare
from retrieval.tuning.packing import pack, unpack
from retrieval.tuning.runs import Run


def run_subject(suite: Suite) -> Subject:
    return Subject("run", suite_id=suite.id)


def run_suite(workspace: Workspace, agent: Agent, suite: Suite, progress: Progress | None = None) -> int:
    """Returns the stored run's number."""
    if not (cases := workspace.cases.of(suite)):
        raise RetrievalError("suites.no_phrases")
    run = evaluate(workspace, searchable_scope(workspace, agent.name, progress=progress), cases, progress)
    return store_run(workspace, suite, run)


def store_run(workspace: Workspace, suite: Suite, run: Run) -> int:
    """Less the phrases that were erased or removed while it ran."""
    with workspace.database.write():
        still = {case.id for case in workspace.cases.of(suite, hidden=True)}
        return workspace.suites.add_run(suite, pack(run.only(lambda outcome: outcome.case.id in still)))


def start_run(workspace: Workspace, agent: Agent, suite: Suite) -> Job:
    return jobs.start(workspace, run_subject(suite), {}, lambda work: run_suite(workspace, agent, suite, work.report))


def stored_run(workspace: Workspace, suite: Suite, number: int) -> Run:
    """Without the phrases that a workshop's host has hidden since, or not shown yet."""
    with workspace.database.read():
        run = _unpacked(workspace, suite, number, workspace.suites.run_revision(suite, number))
        unshown = workspace.cases.unshown(suite)
    return run.only(lambda outcome: outcome.case.sameness not in unshown) if unshown else run


@lru_cache(maxsize=16)
def _unpacked(workspace: Workspace, suite: Suite, number: int, revision: str) -> Run:
    return unpack(workspace.suites.run_content(suite, number))


def current_basis(workspace: Workspace, agent: Agent) -> str:
    """What a run of the agent would record now. It needs no model."""
    agent, tools, _, _ = workspace.searcher.tools_in_scope(agent.name, None)
    return basis_of(agent, tools)


def all_cases(workspace: Workspace, agent: Agent) -> list[Case]:
    """The labelled phrases of all of the agent's suites."""
    cases = (case for suite in workspace.suites.of(agent.id) for case in workspace.cases.of(suite))
    return [case for case in cases if case.expected is not None and case.visibility == "shown"]


@dataclass(frozen=True)
class Preview:
    agent: Agent
    before: Run
    after: Run
    comparison: Comparison


def preview_drafts(
    workspace: Workspace, tool: Tool, drafts: Sequence[tuple[Item, Wording]], progress: Progress | None = None
) -> list[Preview]:
    """What saving would do to the suites of every agent that uses the tool. Live search is not touched."""
    locked = locked_identities(workspace)
    items = [drafted(workspace, item, wording, locked) for item, wording in drafts]
    previews = []
    for agent in workspace.agents.using(tool):
        if (cases := all_cases(workspace, agent)) and (scope := workspace.searcher.scope(agent.name)).searched:
            before = evaluate(workspace, scope, cases, progress)
            after = evaluate(workspace, workspace.searcher.with_drafts(scope, items), cases)
            previews.append(Preview(agent, before, after, compare(before, after)))
    return previews


def suggestions(workspace: Workspace, agent: Agent) -> list[Suggestion]:
    scope = searchable_scope(workspace, agent.name)
    return suggest_examples(workspace.searcher, scope, all_cases(workspace, agent), locked_identities(workspace))
