"""A run as one HTML file that needs no network."""

from base64 import b64encode

from retrieval import views
from retrieval.catalog.records import Target, Wording, now
from retrieval.catalog.suites import Suite
from retrieval.services.suites import stored_run
from retrieval.services.workshops import room_runs
from retrieval.services.workspaces import Workspace
from retrieval.tuning import metrics
from retrieval.tuning.comparison import compare
from retrieval.tuning.runs import Run

_FONTS = {"400": "IBMPlexSansArabic-Regular.ttf", "600": "IBMPlexSansArabic-SemiBold.ttf"}


def wording_changes(run: Run, earlier: Run | None) -> dict[Target, tuple[Wording, Wording]]:
    """Since the earlier run, or without one since the import."""
    old = earlier.edits if earlier else {}
    changes = {target: (tuned, imported) for target, (imported, tuned) in old.items() if target in run.labels}
    changes |= {target: (old[target][1] if target in old else pair[0], pair[1]) for target, pair in run.edits.items()}
    return {target: pair for target, pair in changes.items() if pair[0] != pair[1]}


def report_html(
    run: Run,
    title: str,
    language: str,
    at: str | None = None,
    earlier: Run | None = None,
) -> bytes:
    """With an earlier run, the report also shows before and after."""
    return views.render(
        "report.html",
        language,
        title=title,
        time=(at or now())[:16].replace("T", " "),
        run=run,
        earlier=earlier,
        uncounted=[outcome for outcome in run.outcomes if outcome.case.expected is None],
        figures=metrics.headline(run),
        groups=metrics.by_group(run),
        operations=metrics.by_operation(run),
        uncovered=len(metrics.uncovered(run)),
        comparison=compare(earlier, run) if earlier else None,
        changes=wording_changes(run, earlier),
        fonts={weight: b64encode((views.FONT_FOLDER / file).read_bytes()).decode() for weight, file in _FONTS.items()},
    ).encode()


def suite_report(workspace: Workspace, suite: Suite, language: str, number: int, baseline: int | None) -> bytes:
    with workspace.database.read():
        run, at = stored_run(workspace, suite, number), workspace.suites.run_times(suite)[number]
        earlier = None if baseline is None else stored_run(workspace, suite, baseline)
    return report_html(run, suite.name, language, at, earlier)


def workshop_report(workspace: Workspace, suite: Suite, language: str) -> bytes:
    earlier, run = room_runs(workspace, suite)
    return report_html(run, suite.name, language, None, earlier)
