"""What the room has said, as the host sees it and as it is projected. Both follow without a reload."""

from functools import lru_cache
from typing import Literal

import segno
import streamlit as st

from retrieval.catalog.records import Agent
from retrieval.catalog.workshops import Remark, Workshop
from retrieval.services.access import guest_addresses
from retrieval.services.evaluating import agent_directory
from retrieval.services.workshops import Tally, before_and_after, set_expected, set_visibility
from retrieval.sources.expected import Directory
from retrieval.tuning.comparison import Comparison, compare
from retrieval.ui import place
from retrieval.ui.feedback import attempt, done, empty_state
from retrieval.ui.pickers import page_of, pick_item, row
from retrieval.ui.speech import show, t
from retrieval.ui.suite_results import fix_button

_REFRESH_SECONDS = 2
_PROJECTED = 7


def chosen_workshop(agent: Agent) -> Workshop | None:
    workshops = place.workspace().workshops.of(agent.id)
    return next((own for own in workshops if own.suite.name == place.get("suite")), next(iter(workshops), None))


def addresses(workshop: Workshop) -> list[str]:
    """The host's choice comes first, as long as this machine still has it."""
    found = guest_addresses(st.context.url or "", st.get_option("server.address") or "")
    return sorted(found, key=lambda address: address != workshop.address)


def link_and_code(workshop: Workshop) -> tuple[str, str]:
    """Both are empty once the workshop is closed."""
    if not workshop.token:
        return "", ""
    link = f"{addresses(workshop)[0]}/w/{workshop.token}"
    return link, _code(link)


@lru_cache(maxsize=8)
def _code(link: str) -> str:
    return str(segno.make_qr(link).svg_data_uri(light="#fff", omitsize=True, border=3))


def _comparison(workshop: Workshop) -> Comparison | None:
    runs = before_and_after(place.workspace(), workshop.suite)
    return compare(*runs) if runs else None


@st.fragment(run_every=_REFRESH_SECONDS)
def projected_board(agent: Agent) -> None:
    workspace = place.workspace()
    if workshop := chosen_workshop(agent):
        remarks = workspace.workshops.remarks(workshop.suite)
        shown = [remark for remark in remarks if remark.visibility == "shown"]
        # After a re-run, what it changed stays in view, under whatever has come in since.
        shown.sort(key=lambda own: 0 if own.latest is None else 1 + (own.latest.reached == own.first.reached))
        items = agent_directory(workspace, workshop.agent_name).items
        counts = Tally.of(remarks), _comparison(workshop)
        show("board", workshop.suite.name, *link_and_code(workshop), *counts, shown[:_PROJECTED], items)


def live_list(workshop: Workshop) -> None:
    directory = agent_directory(place.workspace(), workshop.agent_name)
    # Opened from here, because a dialog that the list opened would close at its next refresh.
    if remark := st.session_state.pop("correcting", None):
        st.dialog(t("result.should_reach"), width="medium")(_correction)(workshop, remark, directory)
    _remarks(workshop, directory)


@st.fragment(run_every=_REFRESH_SECONDS)
def _remarks(workshop: Workshop, directory: Directory) -> None:
    workspace, suite = place.workspace(), workshop.suite
    remarks = workspace.workshops.remarks(suite)
    show("tally", Tally.of(remarks), _comparison(workshop))
    if not remarks:
        empty_state("workshop.nothing_yet")
        return
    waiting = [remark.phrase for remark in remarks if remark.visibility == "waiting"]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(t("workshop.list_help"), width="stretch")
        # The arguments are fixed now, so a phrase that arrives before the click is not shown unseen.
        arguments = (workspace, suite, waiting, "shown")
        label = t("workshop.show_all", count=len(waiting))
        st.button(label, disabled=not waiting, on_click=set_visibility, args=arguments, key=f"show-{len(remarks)}")
    with st.container(key="list-remarks"):
        for remark in page_of(remarks, "remarks"):
            with row(f"remark-{remark.id}"):
                _remark(workshop, remark, directory)


def _remark(workshop: Workshop, remark: Remark, directory: Directory) -> None:
    notes = [] if remark.visibility == "shown" else [(f"workshop.is_{remark.visibility}", "")]
    show("remark", remark, directory.items, notes)
    if remark.visibility != "hidden":
        if remark.expected and not remark.is_right(remark.latest or remark.first):
            fix_button(remark.expected[0], f"fix-{remark.id}")
        kind: Literal["secondary", "tertiary"] = (
            "secondary" if remark.expected is None and remark.approved is False else "tertiary"
        )
        if st.button(t("workshop.correct"), type=kind, key=f"correct-{remark.id}"):
            st.session_state["correcting"] = remark
            st.rerun()
    for visibility, icon in (("shown", "visibility"), ("hidden", "visibility_off")):
        if remark.visibility != visibility:
            st.button(
                t(f"workshop.make_{visibility}"),
                icon=f":material/{icon}:",
                type="tertiary",
                key=f"{visibility}-{remark.id}",
                on_click=set_visibility,
                args=(place.workspace(), workshop.suite, [remark.phrase], visibility),
            )


def _correction(workshop: Workshop, remark: Remark, directory: Directory) -> None:
    show("remark", remark, directory.items)
    target = pick_item(t("result.should_reach"), directory, f"correction-{remark.id}")
    with st.container(horizontal=True):
        saving = st.button(t("common.save"), type="primary", disabled=not target)
        right, nothing = st.button(t("workshop.was_right")), st.button(t("present.nothing"))
    if saving or right or nothing:
        expected = (target,) if saving and target else remark.first.reached if right else ()
        with attempt():
            set_expected(place.workspace(), workshop.suite, remark.phrase, expected)
            done("common.saved")
