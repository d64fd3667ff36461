"""FairytaleQA's stories as a folder, and the questions that are asked of it.

The seed fixes which questions are published. Prompts and ranking are tuned only on the others.
"""

import json
import random
from dataclasses import dataclass
from pathlib import Path

SEED = 37
PRESENT, ABSENT = 100, 30
GAP = "\n\n"


@dataclass(frozen=True)
class Question:
    id: str
    story: str
    text: str  # it names its story
    answers: tuple[str, ...]
    sections: tuple[int, ...]  # that hold the answer, from 0


class Stories:
    def __init__(self, data: Path) -> None:
        rows = [json.loads(line) for line in (data / "fairytaleqa/test.jsonl").open()]
        self.sections: dict[str, list[str]] = {
            row["story"]: [text.replace("\r", "").strip() for text in row["sections"]]
            for row in rows
        }
        explicit = [
            Question(
                f"{row['story']}/{number}",
                row["story"],
                naming_story(asked["question"], row["story"]),
                tuple(answer for answer in asked["answers"] if answer),
                tuple(section - 1 for section in asked["sections"]),
            )
            for row in rows
            for number, asked in enumerate(row["questions"], 1)
            if asked["explicit"]
        ]
        random.Random(SEED).shuffle(explicit)
        self.present = explicit[:PRESENT]
        self.absent = explicit[PRESENT : PRESENT + ABSENT]
        self.tuning = explicit[PRESENT + ABSENT :]

    def text(self, story: str) -> str:
        return GAP.join(self.sections[story]) + "\n"

    def right_text(self, question: Question) -> str:
        return GAP.join(self.sections[question.story][i] for i in question.sections)

    def right_ranges(self, question: Question) -> list[range]:
        """The bytes of its story's file that hold the answer."""
        sizes = [len((text + GAP).encode()) for text in self.sections[question.story]]
        return [range(sum(sizes[:i]), sum(sizes[: i + 1]) - len(GAP)) for i in question.sections]

    def write(self, folder: Path, without: str | None = None) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        for story in self.sections.keys() - {without}:
            (folder / f"{story}.txt").write_text(self.text(story))
        return folder


def naming_story(question: str, story: str) -> str:
    title = story.replace("-", " ").title()
    return f'In the story "{title}", {question[0].lower()}{question[1:].strip()}'
