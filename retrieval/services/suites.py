"""Building suites, running them, and trying drafts against them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from retrieval.catalog import names
from retrieval.catalog.records import Agent, Case, Item, Tool, Wording
from retrieval.catalog.suites import Suite
from retrieval.errors import RetrievalError
from retrieval.search.embedder import Progress
from retrieval.services.editing import drafted
from retrieval.services.evaluating import evaluate, scope_directory, searchable_scope
from retrieval.services.workspaces import Workspace
from retrieval.sources.expected import Directory
from retrieval.sources.phrases import cases_from_rows
from retrieval.text import checked_phrase, clean, identity
from retrieval.tuning.advice import Suggestion, suggest_examples
from retrieval.tuning.comparison import Comparison, compare
from retrieval.tuning.runs import Run


def suite_named(workspace: Workspace, agent: Agent, name: str) -> Suite:
    """Made if missing."""
    with workspace.database.write():
        return names.find(name, workspace.suites.of(agent.id)) or workspace.suites.add(agent, name)


def add_cases(workspace: Workspace, suite: Suite, cases: Sequence[Case]) -> tuple[int, int]:
    """Returns how many were added, and how many the suite held already, exactly so."""
    with workspace.database.write():
        held = workspace.suites.cases(suite)
        known = set(held)
        new = [case for case in cases if case not in known]
        workspace.suites.set_cases(suite, held + new)
    return len(new), len(cases) - len(new)


def save_case(workspace: Workspace, suite: Suite, case: Case) -> None:
    """A phrase that the suite has already gets the new expectation, and keeps its group and lock."""
    phrase = identity(checked_phrase(case.phrase))
    with workspace.database.write():
        held = workspace.suites.cases(suite)
        updated = [replace(own, expected=case.expected) if identity(own.phrase) == phrase else own for own in held]
        is_new = all(identity(own.phrase) != phrase for own in held)
        workspace.suites.set_cases(suite, [*updated, case] if is_new else updated)


def save_table(
    workspace: Workspace, suite: Suite, seen: Sequence[Case], rows: Sequence[Mapping[str, object]], directory: Directory
) -> None:
    """`rows` are the edited table of `seen`. Phrases that someone else has added meanwhile stay."""
    cells = [{name: clean(value) if isinstance(value, str) else "" for name, value in row.items()} for row in rows]
    numbered = [
        (number, texts | {"locked": "yes" if row["locked"] is True else ""})
        for number, (row, texts) in enumerate(zip(rows, cells, strict=True), 1)
        if any(texts.values())
    ]
    # An expectation whose operation is gone for now is kept as it is.
    known = {directory.written(case.expected): case.expected for case in seen}
    edited = cases_from_rows(numbered, directory, known)
    with workspace.database.write():
        before = set(seen)
        workspace.suites.set_cases(suite, edited + [c for c in workspace.suites.cases(suite) if c not in before])


def lock_a_fifth(workspace: Workspace, suite: Suite, directory: Directory) -> int:
    """Locks phrases at random until a fifth of the suite is locked. Returns how many that took."""
    examples = {identity(example) for item in directory.items.values() for example in item.wording.examples}
    with workspace.database.write():
        cases = workspace.suites.cases(suite)
        free = [n for n, case in enumerate(cases) if not case.locked and identity(case.phrase) not in examples]
        wanted = -(-len(cases) // 5) - sum(case.locked for case in cases)
        chosen = set(random.sample(free, max(0, min(wanted, len(free)))))
        workspace.suites.set_cases(suite, [replace(c, locked=True) if n in chosen else c for n, c in enumerate(cases)])
    return len(chosen)


def run_suite(workspace: Workspace, agent: Agent, suite: Suite, progress: Progress | None = None) -> int:
    """Returns the stored run's number."""
    if not (cases := workspace.suites.cases(suite)):
        raise RetrievalError("suites.no_phrases")
    run = evaluate(workspace, searchable_scope(workspace, agent.name, progress=progress), cases, progress)
    return workspace.suites.add_run(suite, run.to_json())


@lru_cache(maxsize=16)
def stored_run(workspace: Workspace, suite: Suite, number: int) -> Run:
    return Run.from_json(workspace.suites.run_content(suite, number))


def all_cases(workspace: Workspace, agent: Agent) -> list[Case]:
    return [case for suite in workspace.suites.of(agent.id) for case in workspace.suites.cases(suite)]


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
    locked = workspace.suites.locked_phrases()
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
    cases = scope_directory(scope).refreshed(all_cases(workspace, agent))
    return suggest_examples(workspace.searcher, scope, cases, workspace.suites.locked_phrases())
