"""Short texts laid end to end in sheets of one shape, which spares the padding and lets kernels be compiled once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

LINES, WIDTH = 8, 64  # The width is within the models' local attention window, so every layer sees a whole text.


class Sheet(NamedTuple):
    texts: list[int]  # Their places in the list that was packed.
    starts: Tensor  # Where each begins, counted along the lines.
    tokens: Tensor
    positions: Tensor  # Of each token in its own text.


def sheets(tokens: Sequence[Sequence[int]]) -> Iterator[Sheet]:
    """Keeps the order, but for the few texts that are brought forward to fill a line."""
    if max(map(len, tokens), default=0) > WIDTH:
        raise ValueError(f"A text has more than {WIDTH} tokens.")
    waiting = list(range(len(tokens)))
    while waiting:
        texts, starts, ids, positions = [], [], [0] * LINES * WIDTH, [0] * LINES * WIDTH
        for line in range(LINES):
            start = line * WIDTH
            for text in waiting[:40]:
                if (end := start + len(tokens[text])) <= (line + 1) * WIDTH:
                    ids[start:end], positions[start:end] = tokens[text], range(end - start)
                    texts.append(text)
                    starts.append(start)
                    waiting.remove(text)
                    start = end
        yield Sheet(texts, torch.tensor(starts), torch.tensor(ids), torch.tensor(positions))
