"""The training loop."""

from collections.abc import Iterator, Sequence

import torch

from training.lessons import Lesson
from training.loss import Teacher
from training.packing import sheets
from training.student import Student

_LAYER_RATE, _TOKEN_RATE = 5e-4, 0.07
_WARM_UP = 0.03


def teach(student: Student, teacher: Teacher, lessons: Sequence[Lesson]) -> Iterator[tuple[float, float]]:
    """Trains as it is iterated. Each step yields the share that is done, and its mean loss."""
    steps = list(sheets(student.tokens([lesson.text for lesson in lessons])))
    weights = [weight for _, *trained in student.linears.values() for weight in trained]
    optimiser = torch.optim.AdamW(weights, betas=(0.9, 0.98), fused=True)
    for number, sheet in enumerate(steps, 1):
        done = number / len(steps)
        loss = teacher.loss([lessons[text] for text in sheet.texts], student.vectors(sheet))
        torch.autograd.backward(loss)
        optimiser.param_groups[0]["lr"] = _LAYER_RATE * min(done / _WARM_UP, 1.0, 0.02 + 1.5 * (1 - done))
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        student.step_tokens(_TOKEN_RATE)
        yield done, loss.item() / len(sheet.texts)
