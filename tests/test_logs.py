"""Call logs as customers hand them over, from the file to the one figure."""

import csv
import io
import json
import re

import pandas as pd
import pytest

from retrieval import Retriever
from retrieval.catalog.phrases import Case
from retrieval.catalog.records import ModelChoice, Target
from retrieval.masking import count_details, masked
from retrieval.services import labelling, logs, suites, surveys
from retrieval.services.editing import add_examples
from retrieval.services.evaluating import agent_directory
from retrieval.services.phrases import add_cases
from retrieval.services.sample import DATA
from retrieval.settings import DEFAULT_MODEL
from retrieval.sources.languages import language_group
from retrieval.sources.tables import write_table
from retrieval.tuning.reach import Reach, changes_something
from tests.support import CANCEL, SEAT, item_of

SAID = ["Hi, cancel my booking please", "أبغى أغير مقعدي", "hi, cancel my booking please!"]
EXPORT = [("call_id", "time", "speaker", "text")] + [
    row
    for n, phrase in enumerate(SAID)
    for row in (
        (f"C{n}", f"10:0{n}", "Agent", "Hello, how can I help you today?"),
        (f"C{n}", f"10:0{n}", "Customer", phrase),
    )
]


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


FORMS = {
    "lines": "\n".join(SAID),
    "lines under a header": "utterance\r\n" + "\r\n".join(SAID),
    "quoted lines": as_csv([["text"], *([phrase] for phrase in SAID)]),
    "transcript": "".join(f"[{time}] {who}: {text}\n" for _, time, who, text in EXPORT[1:]),
    "export": as_csv(EXPORT),
    "export with a title": "Calls of March;;;\n\n" + as_csv(EXPORT, ";"),
    "export with odd names": as_csv([("ref", "when", "p", "w"), *EXPORT[1:]]),
    "export without a header": as_csv(EXPORT[1:], "\t"),
    "export with unquoted commas": "\n".join(",".join(row) for row in EXPORT),
    "Arabic export in Windows-1256": as_csv([("رقم المكالمة", "الوقت", "المتحدث", "النص"), *EXPORT[1:]])
    .replace("Customer", "العميل")
    .encode("cp1256"),
    "workbook": write_table(EXPORT[0], EXPORT[1:], "xlsx"),
    "JSON lines": "\n".join(json.dumps(dict(zip(EXPORT[0], row, strict=True))) for row in EXPORT[1:]),
    "JSON calls": json.dumps(
        [
            {"id": n, "messages": [{"role": "user", "content": phrase}, {"role": "assistant", "content": "Done"}]}
            for n, phrase in enumerate(SAID)
        ],
        indent=1,
    ),
}


@pytest.fixture
def add(cli, file, workspace):
    return lambda content, *more: cli(
        "suite", "add", file(content), "--agent", "airline", "--suite", "log", "--json", *more
    )


@pytest.fixture
def shown(cli):
    return lambda: cli("suite", "show", "--agent", "airline", "--suite", "log", "--json").json["phrases"]


def suite_of(workspace, name="log"):
    agent = workspace.agents.named("airline")
    return agent, next(suite for suite in workspace.suites.of(agent.id) if suite.name == name)


@pytest.mark.no_model
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_callers_phrases_once(add, shown, form):
    assert (add(FORMS[form]).json["added"], add(FORMS[form]).json["added"]) == (2, 0)
    assert [
        (row["phrase"], row["count"], row["expected"], row["group"].partition(" |")[0], row["origin"])
        for row in shown()
    ] == [
        (SAID[0], 2, None, "English", "log"),
        (SAID[1], 1, None, "Arabic", "log"),
    ]


@pytest.mark.no_model
def test_another_log_adds_its_callers_and_the_user_can_name_the_column(add, shown):
    add(FORMS["lines"])
    add(f"id,text,note\n1,something else entirely here,{SAID[1]}\n", "--column", "Note")
    assert [row["count"] for row in shown()] == [2, 2]
    assert "Nearest name: note" in add("id,text,note\n1,a b,c d", "--column", "nose").err


@pytest.mark.no_model
def test_a_call_that_two_exports_share_counts_once(add, shown):
    add(as_csv(EXPORT[:5]))
    add(as_csv(EXPORT))
    assert [row["count"] for row in shown()] == [2, 1]
    add(as_csv([EXPORT[0], *EXPORT[3:], ("C9", "10:09", "Customer", SAID[1]), ("C0", "17:00", "Customer", "bye now")]))
    assert [row["count"] for row in shown()] == [2, 2, 1]
    add(as_csv([EXPORT[0], ("C0", "18:00", "Customer", SAID[0])]))  # An id that another day's export uses again.
    assert [row["count"] for row in shown()] == [3, 2, 1]


@pytest.mark.no_model
@pytest.mark.parametrize("form", ["lines", "export"])
def test_a_stray_nul_at_the_top_costs_nothing(add, shown, form):
    add(FORMS[form].replace("cancel", "can\0cel", 1))
    assert [(row["phrase"], row["count"]) for row in shown()] == [(SAID[0], 2), (SAID[1], 1)]


@pytest.mark.parametrize(
    ("keys", "changes"),
    [
        (
            ["POST /flights/search", "POST /v1/flights:search", "POST /findByTags/", "GET /cancel", "FUNCTION get_x"],
            False,
        ),
        (["POST /", "POST /saved-search", "POST /search/alerts", "POST /findOrCreate", "DELETE /search"], True),
    ],
)
def test_a_search_by_post_changes_nothing(keys, changes):
    assert {key: changes_something(Target("tool", key)) for key in keys} == dict.fromkeys(keys, changes)


@pytest.mark.no_model
def test_a_bad_row_costs_no_other(add, shown):
    added = add(
        f'phrase,expected\nvoid it,{CANCEL}\nopen "quote,\n"never closed,\n؟؟؟,{SEAT}\n{"x" * 2001},\nmove me,GET /nowhere\nboth,{CANCEL} + {SEAT}\nsing,none\n'
    ).json
    assert [(row["phrase"], row["expected"]) for row in shown()] == [
        ("void it", CANCEL),
        ("open quote", None),
        ("never closed", None),
        ("move me", None),
        ("both", f"{CANCEL} + {SEAT}"),
        ("sing", "none"),
    ]
    assert (added["skipped"], [warning.partition(":")[0] for warning in added["warnings"]]) == (
        2,
        ["Row 5", "Row 6", "Row 7"],
    )
    assert add('{"text": "one more"}\n{"text": "cut sho\n{"text": "and another"}').json["added"] == 2


@pytest.mark.no_model
@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "No caller"), ("1,2\n3,4\n", "No caller"), ("hello\n" * 50_001, "50,000"), (b"\x89PNG\0\0", "text")],
    ids=range(4),
)
def test_a_file_without_usable_text_is_refused(add, content, cause):
    ran = add(content)
    assert (ran.status, cause in ran.err) == (2, True)


@pytest.mark.no_model
def test_a_call_gives_each_phrase_its_earlier_turns(add, shown):
    rows = [
        ("A", "caller", "cancel it"),
        ("B", "caller", "move my seat"),
        ("A", "agent", "Sure?"),
        ("B", "agent", "Aisle?"),
        ("A", "caller", "yes"),
        ("B", "caller", "yes"),
    ]
    add(as_csv([("call", "speaker", "text"), *rows]))
    assert [[turn["text"] for turn in row["before"]] for row in shown()] == [
        [],
        [],
        ["cancel it", "Sure?"],
        ["move my seat", "Aisle?"],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call me on +966 50 123 4567 today", "call me on [phone] today"),
        ("رقمي ٠٥٥١٢٣٤٥٦٧ كلموني", "رقمي [phone] كلموني"),
        ("جوالي0551234567", "جوالي[phone]"),
        ("card 4111 1111 1111 1111.", "card [card]."),
        ("IBAN SA03 8000 0000 6080 1016 7519 ok", "IBAN [account] ok"),
        ("passport K1234567, هويتي 1098765432", "passport [id], هويتي [number]"),
        ("my account number is 48213", "my account number is [number]"),
        ("write to huda.k+1@example.co.uk!", "write to [email]!"),
        ("flight SV1020 on 2026-03-10 at 14:30, 23 kg, 1,500,000 riyals, gate 12", None),
    ],
)
def test_personal_details_are_masked_and_nothing_else(text, expected):
    assert masked(text) == (expected or text) and count_details([masked(text)]) == 0


@pytest.mark.parametrize(
    ("phrase", "group"),
    [
        ("3ayez al8y el 7agz", "Arabizi"),
        ("bghit nbeddel lblasa dyali", "Arabizi"),
        ("أبغى أسوي check in", "Mixed"),
        ("رحلة SV102 رقمي [phone]", "Arabic"),
        ("je veux annuler mon vol", "French"),
        ("wheres my luggage", "English"),
    ],
)
def test_a_phrase_is_grouped_by_its_script_and_language(phrase, group):
    assert language_group(phrase).startswith(f"{group} |")


@pytest.mark.no_model
def test_masking_can_be_turned_off_and_then_every_way_out_warns(add, shown, cli, file, tmp_path):
    assert (add("ring 0551234567").json["masked"], add("ring 0551234567 now", "--no-mask").json["masked"]) == (1, 0)
    assert [row["phrase"] for row in shown()] == ["ring [phone]", "ring 0551234567 now"]
    assert (
        "personal number"
        in cli("suite", "run", "--agent", "airline", "--suite", "log", "--report", tmp_path / "r.html").err
    )
    assert (
        "personal number"
        in cli("examples", "add", file(f"phrase,expected\nI am 0509876543,{CANCEL}"), "--tool", "flights").out
    )
    assert "personal number" in cli("export", "flights").err


@pytest.mark.no_model
def test_live_searches_are_kept_only_on_request_masked_and_capped(workspace, cli, monkeypatch):
    Retriever("airline").search("not kept")
    assert cli("agent", "set", "airline", "--keep-searches", "--json").json["keeps_searches"]
    monkeypatch.setattr(logs, "MAX_LIVE_PHRASES", 2)
    for phrase in ("ring 0551234567", "second", "third", "ring 0509876543"):
        Retriever("airline").search(phrase)
    kept = workspace.cases.of(suite_of(workspace, logs.LIVE_SUITE)[1])
    assert [(case.phrase, case.count, case.origin) for case in kept] == [
        ("ring [phone]", 2, "live"),
        ("second", 1, "live"),
    ]


@pytest.mark.no_model
def test_the_figure_comes_from_the_random_order_and_two_people_never_collide(workspace, add):
    add("\n".join(f"cancel a booking {word}{n}" for n in range(50) for word in "ab"))
    agent, suite = suite_of(workspace)
    number, cancel, seat = (
        surveys.run_and_store(workspace, agent, suite),
        *(item_of(workspace, "flights", key).target for key in (CANCEL, SEAT)),
    )
    order = workspace.cases.to_label(suite, 100)
    assert [case.locked for case in order] == [False, False, False, False, True] * 20
    assert Reach.of(suites.stored_run(workspace, suite, number)).total == 0

    mine, theirs = ([card.case.id for card in labelling.deal(workspace, agent, suite, person)] for person in "ab")
    assert mine + theirs == [case.id for case in order[:16]]
    labelling.label_all(workspace, [case.id for case in order[60:]], (seat,))
    widths = []
    for ids in (mine[:2], mine[2:] + theirs):
        for case_id in ids:
            labelling.decide(workspace, case_id, (cancel,))
        reach = Reach.of(suites.stored_run(workspace, suite, number))
        widths.append(reach.interval[1] - reach.interval[0])
    assert reach.total == 16 and widths[1] < widths[0]

    assert labelling.decide(workspace, mine[0], (seat,)) == []
    labelling.undo(workspace, labelling.decide(workspace, order[16].id, (), [order[17].id, mine[1]]))
    assert workspace.cases.to_label(suite, 2) == order[16:18]
    assert workspace.cases.current(mine[1]).expected == (cancel,)


@pytest.mark.no_model
def test_the_results_file_can_be_counted_again(workspace, cli, tmp_path):
    suite = workspace.suites.add(workspace.agents.named("airline"), "log")
    cancel, seat = map(agent_directory(workspace, "airline").target, (CANCEL, SEAT))
    cases = [
        Case("Cancel a booking", (cancel,), count=5),
        Case("Cancel a booking now", (seat,), count=2),
        Case("zzz", (seat,)),
        Case("qqq", ()),
        Case("www", None),
    ]
    add_cases(workspace, suite, [*cases, Case("taught", (seat,)), *(Case(f"n{n}", ()) for n in range(12))])
    add_examples(workspace, [(seat, "taught")])
    ran = cli(
        "suite",
        "run",
        "--agent",
        "airline",
        "--suite",
        "log",
        "--results",
        tmp_path / "r.csv",
        "--report",
        tmp_path / "r.html",
        "--customer",
        "Blue Air",
        "--json",
    ).json
    assert (ran["outcomes"], ran["callers"]) == (
        {"right": 1, "wrong": 1, "asked_again": 1},
        {"right": 5, "wrong": 2, "asked_again": 1},
    )

    table = pd.read_csv(tmp_path / "r.csv")
    recounted = table[table["In the summary"] == "yes"].groupby("Result")["Callers"].sum().to_dict()
    summary = dict(zip(table["Summary"], table["Value"], strict=True))
    assert (
        recounted
        == {name: int(summary[name]) for name in recounted}
        == {"Right": 5, "Wrong operation": 2, "Asked again": 1}
    )
    first_page = re.sub(
        r"\s+",
        " ",
        re.sub(
            r"<[^>]+>|[\u2066-\u2069]",
            "",
            (tmp_path / "r.html").read_text().partition("<body>")[2].partition("Appendix")[0],
        ),
    )
    for text in (
        "Blue Air",
        "Of 100 callers, 63 reach the right operation, 25 a wrong one, and 12 are asked again.",
        "delete or change something: 2 of 2",
        "also examples",
        "without a label",
        "What to do next",
    ):
        assert text in first_page


def test_a_call_that_the_agent_opens_can_still_be_a_gap(workspace, cli, file):
    asks = ["Are you hiring?", "Are you hiring now?", "Are you hiring today?"]
    calls = "".join(f"{n},agent,Welcome. How can I help?\n{n},caller,{ask}\n" for n, ask in enumerate(asks))
    where = ("--agent", "airline", "--suite", "greeted")
    assert cli("suite", "add", file(f"call_id,speaker,text\n{calls}", "calls.csv"), *where).status == 0
    assert [sorted(gap["phrases"]) for gap in cli("suite", "gaps", *where, "--json").json["gaps"]] == [sorted(asks)]


def test_labels_overrule_scores_in_the_gaps(add, cli):
    hiring = ["Are you hiring?", "Are you hiring now?", "Are you hiring today?"]
    cancelling = ["Cancel my booking", "Cancel my booking today", "Please cancel the booking"]
    add(as_csv([("phrase", "expected"), *((ask, SEAT) for ask in hiring), *((ask, "none") for ask in cancelling)]))
    gaps = cli("suite", "gaps", "--agent", "airline", "--suite", "log", "--json").json["gaps"]
    assert [sorted(gap["phrases"]) for gap in gaps] == [cancelling]


def test_the_sample_log_shows_what_no_operation_serves(workspace, cli):
    workspace.agents.change(workspace.agents.named("airline"), model=ModelChoice(name=DEFAULT_MODEL))
    gaps = cli("suite", "gaps", "--agent", "airline", "--suite", "model-written call log", "--json").json["gaps"]
    said = " ".join(phrase for gap in gaps[:5] for phrase in gap["phrases"])
    assert (
        sum(
            bool(re.search(topic, said))
            for topic in ("park|مواقف|موقف", "lounge|صالة|لاونج", "hotel|فندق", "job|hiring|وظ")
        )
        >= 3
    )
    # A busy operation's own callers are no gap.
    assert not any("/baggage/allowance" in gap["nearest"] for gap in gaps[:3])
    assert all(gap["callers"] >= len(gap["phrases"]) and gap["nearest"] for gap in gaps)
    with (DATA / "flights-log.csv").open(encoding="utf-8") as log:
        assert sum(row["speaker"] == "caller" for row in csv.DictReader(log)) == sum(
            case.count for case in workspace.cases.of(suite_of(workspace, "model-written call log")[1])
        )
