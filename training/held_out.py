"""Accuracy on whole domains that the student never sees."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from torch import Tensor
from torch.nn.functional import normalize

from retrieval.arabic import respell
from training.corpus import VARIETIES, Row
from training.lessons import passages


def top1_by_variety(embed: Callable[[Sequence[str]], Tensor], rows: Sequence[Row]) -> dict[str, float]:
    """Each phrase chooses among the summaries of all these domains."""
    summaries = list(dict.fromkeys(row.summary for row in rows))
    cases = [(tag, text, row.summary) for row in rows for tag, text in (("en", row.english), *row.arabic)]
    phrases = embed([respell(text) for _, text, _ in cases])
    documents = embed([respell(text) for summary in summaries for text in passages(summary)])
    mean = phrases.mean(dim=0)
    centres = normalize(normalize(documents - mean, dim=1).view(len(summaries), 2, -1).sum(dim=1), dim=1)
    right: dict[str, list[bool]] = defaultdict(list)
    for (tag, _, summary), first in zip(cases, ((phrases - mean) @ centres.T).argmax(dim=1).tolist(), strict=True):
        for group in ["English"] if tag == "en" else ["all Arabic", VARIETIES[tag]]:
            right[group].append(summaries[first] == summary)
    return {group: round(100 * fmean(answers), 1) for group, answers in right.items()}
