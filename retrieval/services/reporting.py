"""A run as one HTML file that needs no network."""

from base64 import b64encode
from collections.abc import Sequence

from retrieval import views
from retrieval.catalog.records import Target, Wording, now
from retrieval.catalog.workshops import Remark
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
    uncounted: Sequence[Remark] = (),
) -> bytes:
    """With an earlier run, the report also shows before and after."""
    return views.render(
        "report.html",
        language,
        title=title,
        time=(at or now())[:16].replace("T", " "),
        run=run,
        earlier=earlier,
        uncounted=uncounted,
        figures=metrics.headline(run),
        groups=metrics.by_group(run),
        operations=metrics.by_operation(run),
        uncovered=len(metrics.uncovered(run)),
        comparison=compare(earlier, run) if earlier else None,
        changes=wording_changes(run, earlier),
        fonts={weight: b64encode((views.FONT_FOLDER / file).read_bytes()).decode() for weight, file in _FONTS.items()},
    ).encode()
