"""A suite's runs: the figures and failures of one, the difference between two, and the minimum."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from retrieval.catalog.records import Agent, Target
from retrieval.catalog.suites import Suite
from retrieval.services.agents import configure_agent
from retrieval.services.deleting import delete_runs
from retrieval.services.exporting import results_table
from retrieval.services.reporting import suite_report
from retrieval.services.suites import stored_run
from retrieval.sources.tables import Format
from retrieval.text import in_language
from retrieval.tuning import metrics
from retrieval.tuning.comparison import compare, trend
from retrieval.tuning.runs import Run
from retrieval.ui.common import place
from retrieval.ui.common.downloads import download, report_downloads
from retrieval.ui.common.feedback import confirm, done, empty_state
from retrieval.ui.common.localise import local_time, plain, show, t
from retrieval.ui.common.pickers import page_of, row
from retrieval.ui.improving.tuning_charts import curve_chart, trend_chart
from retrieval.views import percent
from retrieval.words import isolate

_TREND_RUNS = 12


def _pick_run(suite: Suite, label: str, from_end: int = 0) -> tuple[Run, int]:
    times = place.workspace().suites.run_times(suite)
    number = st.selectbox(
        t(label),
        list(reversed(times)),
        from_end,
        format_func=lambda n: f"{plain('suites.run_number', number=n)} · {isolate(local_time(times[n]))}",
        key=f"{label}-{suite.id}-{list(times)[-1]}-{len(times)}",
        width=300,
    )
    return stored_run(place.workspace(), suite, number), number


def fix_button(target: Target, key: str) -> None:
    tools = {tool.id: tool.name for tool in place.workspace().tools.all()}
    if st.button(
        t("suites.fix"),
        icon=":material/build:",
        type="tertiary",
        key=f"{key}-{hash(target)}",
        disabled=target.tool_id not in tools,
    ):
        place.go("tune", tool=tools[target.tool_id], op=target.key)


def results_tab(suite: Suite) -> None:
    workspace = place.workspace()
    if not (times := workspace.suites.run_times(suite)):
        empty_state("suites.never_run")
        return
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        run, number = _pick_run(suite, "suites.run")
        with st.container(horizontal=True, width="content"):
            _delete_runs(suite, number, list(times))
            _downloads(suite, number, min(times) if number > min(times) else None)
    show("figures", metrics.headline(run))
    if gone := metrics.unreachable(run):
        st.warning(t("suites.unreachable", names=", ".join(run.labels[target] for target in gone[:8])))
    _breakdowns(run)
    failure_list(run)


def _downloads(suite: Suite, number: int, baseline: int | None) -> None:
    workspace, language = place.workspace(), place.language()

    def table(kind: Format) -> bytes:
        return results_table(stored_run(workspace, suite, number), kind, language)

    with st.popover(t("download.menu"), icon=":material/download:"):
        report_downloads(lambda wanted: suite_report(workspace, suite, wanted, number, baseline))
        for kind in ("xlsx", "csv"):
            download(f"download.{kind}", partial(table, kind), f"results.{kind}")


def _delete_runs(suite: Suite, number: int, numbers: Sequence[int]) -> None:
    choices = {"suites.delete_run": [number], "suites.delete_older": [own for own in numbers if own < number]}
    with st.popover(t("common.delete"), icon=":material/delete:"):
        for key, chosen in choices.items():
            if chosen and st.button(t(key, count=len(chosen)), key=f"{key}-{suite.id}-{number}", type="tertiary"):
                warning = t("suites.delete_runs_warning", count=len(chosen), suite=suite.name)
                confirm(t("common.delete"), warning, partial(delete_runs, place.workspace(), suite, chosen))


def failure_list(run: Run) -> None:
    failures, gone = run.failures, set(metrics.unreachable(run))
    st.subheader(t("suites.failures", count=len(failures)), anchor=False)
    if not failures:
        st.caption(t("suites.no_failures"))
    with st.container(key="list-failures"):
        for number, outcome in enumerate(page_of(failures, "failures", 10)):
            with row(f"failure-{number}"):
                show("outcome", run, outcome)
                culprit = next((target for target in outcome.expected if target not in gone), outcome.ranked[0])
                fix_button(culprit, f"fix-{number}")


def _breakdowns(run: Run) -> None:
    groups = [
        (in_language(name, place.language()) or plain("suites.no_group"), own)
        for name, own in metrics.by_group(run).items()
    ]
    if locked := [outcome for outcome in run.outcomes if outcome.case.locked]:
        groups.append((plain("suites.locked_only"), metrics.figures(locked, run.settings)))
    if len(groups) > 1:
        with st.expander(t("suites.by_group"), expanded=True):
            show("bars", groups[:100])
            st.caption(t("suites.bars_help"))
    with st.expander(t("suites.by_operation")):
        show("bars", [(run.labels[target], own) for target, own in metrics.by_operation(run).items()])
    if pairs := metrics.confusions(run):
        with st.expander(t("suites.confusions")):
            header = [plain("column.expected"), plain("column.first"), plain("tab.phrases")]
            show("table", header, [(run.labels[wanted], run.labels[got], count) for (wanted, got), count in pairs[:30]])
    if uncovered := metrics.uncovered(run):
        with st.expander(t("suites.uncovered", count=len(uncovered))):
            show("table", None, [[run.labels[target]] for target in uncovered])
    with st.expander(t("suites.run_settings")):
        show("run_settings", run.settings)


def changes_tab(suite: Suite) -> None:
    numbers = list(place.workspace().suites.run_times(suite))[-_TREND_RUNS:]
    if len(numbers) < 2:
        empty_state("suites.one_run")
        return
    with st.container(horizontal=True):
        (before, _), (after, _) = _pick_run(suite, "change.old_text", 1), _pick_run(suite, "change.new_text")
    show("comparison", compare(before, after), before, after)
    if before.settings != after.settings:
        with st.expander(t("suites.settings_differ"), expanded=True):
            show("run_settings", before.settings)
            show("run_settings", after.settings)
    shares = trend([stored_run(place.workspace(), suite, number) for number in numbers])
    if shares[0].total:
        st.subheader(t("suites.trend"), anchor=False)
        st.caption(t("suites.trend_help", count=shares[0].total))
        trend_chart(numbers, shares)


def minimum_tab(agent: Agent, suite: Suite) -> None:
    workspace = place.workspace()
    if not (numbers := list(workspace.suites.run_times(suite))):
        empty_state("suites.never_run")
        return
    run = stored_run(workspace, suite, numbers[-1])
    if (run.settings.model, run.settings.scoring) != (agent.model.name, agent.scoring):
        st.info(t("suites.other_scale"))
        return
    curve = metrics.minimum_curve(run)
    st.caption(t("suites.curve_help"))
    if (best := curve.recommended) is None:
        st.info(t("suites.too_few_for_advice"))
    else:
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            rates = {"missed": percent(curve.missed[best].percent), "stray": percent(curve.false_matches[best].percent)}
            st.markdown(t("suites.advice", score=percent(best), **rates), width="stretch")
            if st.button(t("suites.apply", score=percent(best)), type="primary", disabled=best == agent.min_score):
                configure_agent(workspace, agent, min_score=best)
                done("common.saved")
    curve_chart(curve, agent.min_score)
