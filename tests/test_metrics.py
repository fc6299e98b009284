"""The figures, against independent libraries."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, label_ranking_average_precision_score, top_k_accuracy_score

from retrieval.catalog.phrases import Case
from retrieval.catalog.records import Target
from retrieval.tuning import metrics
from retrieval.tuning.comparison import Comparison, compare, trend
from retrieval.tuning.metrics import Share
from retrieval.tuning.runs import Outcome, Run, RunSettings

TARGETS = [Target("tool", f"GET /{n}") for n in range(8)]


def run_of(outcomes, minimum=40):
    settings = RunSettings("agent", "model", "tuned", minimum, len(TARGETS), len(TARGETS), ["tool"])
    return Run(settings, outcomes, {target: target.key for target in TARGETS}, {})


def outcome(phrase, expected, scores, is_example=False):
    order = np.argsort(-np.array(scores))
    case = Case(phrase, () if expected is None else (TARGETS[expected],))
    return Outcome(case, tuple(TARGETS[n] for n in order), tuple(int(scores[n]) for n in order), is_example)


def answered(phrase, right, is_example=False):
    return outcome(phrase, 0 if right else 1, [90, 80, 7, 6, 5, 4, 3, 2], is_example)


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    scores = np.array([random.choice(70, 8, replace=False) for _ in range(300)])
    truth = random.integers(0, 8, 200)
    run = run_of([outcome(f"p{n}", truth[n] if n < 200 else None, row) for n, row in enumerate(scores)], 60)
    figures = metrics.headline(run)

    assert figures.top1.percent == pytest.approx(100 * top_k_accuracy_score(truth, scores[:200], k=1))
    assert figures.top5.percent == pytest.approx(100 * top_k_accuracy_score(truth, scores[:200], k=5))
    assert figures.mrr == pytest.approx(label_ranking_average_precision_score(np.eye(8)[truth], scores[:200]))
    offered = np.concatenate([scores[np.arange(200), truth], scores[200:].max(axis=1)]) >= 60
    (_, false), (missed, _) = confusion_matrix(np.arange(300) < 200, offered)
    assert (figures.missed, figures.false_matches) == (Share(missed, 200), Share(false, 100))

    curve = metrics.minimum_curve(run)
    assert (curve.missed[60], curve.false_matches[60]) == (figures.missed, figures.false_matches)
    pairs = confusion_matrix(truth, scores[:200].argmax(axis=1))
    assert dict(metrics.confusions(run)) == {
        (TARGETS[a], TARGETS[b]): pairs[a, b] for a, b in zip(*pairs.nonzero(), strict=True) if a != b
    }


def test_intervals_and_the_paired_test_give_the_textbook_values():
    assert Share(81, 263).interval == pytest.approx((25.53, 36.62), abs=0.01)  # Newcombe, 1998.
    assert Share(0, 20).interval == pytest.approx((0, 16.11), abs=0.01)
    one_of_ten = 2 * (1 + 10) / 2**10
    assert Comparison(Share(0, 1), Share(0, 1), [None] * 9, [None], 0).p_value == pytest.approx(one_of_ten)


def test_a_phrase_that_is_an_example_counts_nowhere():
    figures = metrics.headline(run_of([answered("a", True, is_example=True), answered("b", False)]))
    assert (figures.top1, figures.left_out) == (Share(0, 1), 1)


def test_turning_misses_into_examples_is_no_gain():
    def top(right, is_example=False):
        return [outcome(f"p{n}", 0, [90 if right else 10, 80, 7, 6, 5, 4, 3, 2], is_example) for n in range(20)]

    before, after = run_of([*top(False), answered("kept", True)]), run_of([*top(True, True), answered("kept", True)])
    assert (compare(before, after).verdict, compare(before, after).left_out) == ("same", 20)
    assert trend([before, after]) == [Share(1, 1)] * 2
    assert compare(before, run_of(top(True))).verdict == "better"
    assert compare(before, run_of(top(True)[:3])).verdict == "unclear"
    assert compare(run_of(top(True)), before).verdict == "worse"


def test_the_recommended_minimum_lies_between_the_two_kinds_of_phrase():
    def run(count):
        low = [7, 6, 5, 4, 3, 2, 1]
        return run_of([outcome(f"p{n}", *pair) for n in range(count) for pair in ((0, [60, *low]), (None, [29, *low]))])

    assert metrics.minimum_curve(run(5)).recommended == 45
    assert metrics.minimum_curve(run(4)).recommended is None
