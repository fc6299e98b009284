"""The host's side of a workshop. A phrase is in its suite once it has an expectation, unless it is hidden."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from retrieval.catalog.records import Agent, Case, Target
from retrieval.catalog.suites import Suite
from retrieval.catalog.workshops import Remark, Reply, Visibility, Workshop
from retrieval.search.embedder import Progress
from retrieval.search.scope import Ranking, Scope
from retrieval.services.evaluating import evaluate, searchable_scope
from retrieval.services.suites import run_suite, save_case, stored_run
from retrieval.services.workspaces import Workspace
from retrieval.text import identity
from retrieval.tuning.runs import Outcome, Run


def open_workshop(workspace: Workspace, agent: Agent, name: str, progress: Progress | None = None) -> Suite:
    start = evaluate(workspace, searchable_scope(workspace, agent.name, progress=progress), [])
    with workspace.database.write():
        suite = workspace.suites.add(agent, name)
        workspace.workshops.add(suite, start.to_json())
        set_open(workspace, suite, True)
    return suite


def set_open(workspace: Workspace, suite: Suite, is_open: bool) -> None:
    """Opening again makes a new link, so a closed one never works again."""
    workspace.workshops.change(suite, token=secrets.token_urlsafe(16) if is_open else None)


def reply_of(scope: Scope, ranking: Ranking) -> Reply:
    ranked, scores = zip(*((hit.item.target, hit.score) for hit in ranking.hits), strict=True)
    return Reply(ranked, scores, scope.is_example(ranking.phrase), bool(ranking.results))


def file_in_suite(workspace: Workspace, suite: Suite, remark: Remark) -> None:
    """A guest's word never replaces what the suite says already."""
    with workspace.database.write():
        cases = workspace.suites.cases(suite)
        known = identity(remark.phrase) in {identity(case.phrase) for case in cases}
        if not known and remark.expected is not None and remark.visibility != "hidden":
            workspace.suites.set_cases(suite, [*cases, Case(remark.phrase, remark.expected)])


def _with_same_phrase(workspace: Workspace, suite: Suite, phrases: Sequence[str]) -> list[Remark]:
    wanted = set(map(identity, phrases))
    return [remark for remark in workspace.workshops.remarks(suite) if identity(remark.phrase) in wanted]


def set_expected(workspace: Workspace, suite: Suite, phrase: str, expected: tuple[Target, ...]) -> None:
    """The host's word, for every guest who said this phrase."""
    with workspace.database.write():
        for remark in _with_same_phrase(workspace, suite, [phrase]):
            workspace.workshops.change_remark(remark, expected=expected)
        save_case(workspace, suite, Case(phrase, expected))


def set_visibility(workspace: Workspace, suite: Suite, phrases: Sequence[str], visibility: Visibility) -> None:
    with workspace.database.write():
        for remark in _with_same_phrase(workspace, suite, phrases):
            workspace.workshops.change_remark(remark, visibility=visibility)
            if remark.visibility == "hidden":
                file_in_suite(workspace, suite, replace(remark, visibility=visibility))
        if visibility == "hidden":
            hidden = set(map(identity, phrases))
            kept = [case for case in workspace.suites.cases(suite) if identity(case.phrase) not in hidden]
            workspace.suites.set_cases(suite, kept)


def run_again(workspace: Workspace, workshop: Workshop, progress: Progress | None = None) -> None:
    """Every phrase of the room, judged or not. The suite gets an ordinary run."""
    suite, scope = workshop.suite, searchable_scope(workspace, workshop.agent_name, progress=progress)
    remarks = workspace.workshops.remarks(suite)
    rankings = workspace.searcher.rank(scope, [remark.phrase for remark in remarks], progress=progress)
    with workspace.database.write():
        for remark, ranking in zip(remarks, rankings, strict=True):
            workspace.workshops.change_remark(remark, latest=vars(reply_of(scope, ranking)))
    if workspace.suites.cases(suite):
        run_suite(workspace, scope.agent, suite)


def before_and_after(workspace: Workspace, suite: Suite) -> tuple[Run, Run] | None:
    """What each phrase got when a guest first said it, and the suite's latest run, less what is hidden by now."""
    if not (numbers := list(workspace.suites.run_times(suite))):
        return None
    remarks, after = workspace.workshops.remarks(suite), stored_run(workspace, suite, numbers[-1])
    firsts = {identity(remark.phrase): remark.first for remark in remarks}
    hidden = {identity(remark.phrase) for remark in remarks if remark.visibility == "hidden"}
    after = replace(after, outcomes=[own for own in after.outcomes if identity(own.case.phrase) not in hidden])
    outcomes = [
        Outcome(own.case, first.ranked, first.scores, first.is_example)
        for own in after.outcomes
        if (first := firsts.get(identity(own.case.phrase)))
    ]
    start = Run.from_json(workspace.workshops.start_of(suite))
    labels = {target: target.key for own in outcomes for target in own.ranked} | {**after.labels, **start.labels}
    return replace(start, outcomes=outcomes, labels=labels), after


def uncounted(workspace: Workspace, suite: Suite, run: Run) -> list[Remark]:
    """Guests' phrases that the run lacks. A "no" waits for the host where a "yes" does not, so most are misses."""
    counted = {identity(outcome.case.phrase) for outcome in run.outcomes}
    remarks = workspace.workshops.remarks(suite)
    return [remark for remark in remarks if remark.visibility != "hidden" and identity(remark.phrase) not in counted]


@dataclass(frozen=True)
class Tally:
    """Of the results that guests saw."""

    phrases: int
    right: int
    wrong: int

    @classmethod
    def of(cls, remarks: Sequence[Remark]) -> "Tally":
        verdicts = [remark.is_right(remark.first) for remark in remarks if remark.visibility != "hidden"]
        return cls(len(verdicts), verdicts.count(True), verdicts.count(False))
