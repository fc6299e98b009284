"""Trains a model's adapter on the corpus: `python -m training.train`."""

import time
from pathlib import Path
from random import Random
from statistics import fmean

import click
import torch

from retrieval import settings
from retrieval.arabic import respell
from retrieval.search import adapter
from training.corpus import phrase_rows, word_rows
from training.course import teach
from training.held_out import top1_by_variety
from training.lessons import lessons_of, passages
from training.loss import Teacher
from training.student import Student

HELD_OUT = ("gym-and-salon", "insurance", "municipality")
_REPORTS = 16


@click.command()
@click.option("--model", default="default", help="`default` or `fast`.")
@click.option("--epochs", default=1, show_default=True)
@click.option("--checkpoints", type=click.Path(path_type=Path), help="A folder for the adapter as it grows.")
def main(model: str, epochs: int, checkpoints: Path | None) -> None:
    """Replaces the adapter that ships for the model."""
    name, random, started = settings.model_name(model), Random(0), time.monotonic()
    torch.manual_seed(0)
    phrases = [row for row in phrase_rows() if row.domain not in HELD_OUT]
    lessons = [lesson for _ in range(epochs) for lesson in lessons_of(phrases, word_rows(), random)]
    student = Student(name, [lesson.text for lesson in lessons])

    meanings = {text for lesson in lessons for text, _ in lesson.meaning}
    english = sorted(meanings.union(*(passages(row.summary) for row in phrases)))
    print(f"{len(lessons):,} lessons, aimed at {len(english):,} English texts")
    teacher = Teacher(dict(zip(english, student.embed(list(map(respell, english))), strict=True)), phrases)

    losses, reports = [], 0
    for done, loss in teach(student, teacher, lessons):
        losses.append(loss)
        if int(done * _REPORTS) > reports:
            print(f"{done:4.0%} after {(time.monotonic() - started) / 60:.1f} minutes: loss {fmean(losses):.3f}")
            losses, reports = [], reports + 1
            if checkpoints:
                checkpoints.mkdir(parents=True, exist_ok=True)
                student.save(checkpoints / f"{reports}-of-{_REPORTS}.safetensors")
    student.save(adapter.FOLDER / f"{name.replace('/', '--')}.safetensors")
    student.weaken()
    held_out = [row for row in phrase_rows() if row.domain in HELD_OUT]
    print("Top-1 % on the held-out domains:", top1_by_variety(student.embed, held_out))


if __name__ == "__main__":
    main()
