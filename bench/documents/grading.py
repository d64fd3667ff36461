"""The rule by which an answer about a story is right. It was fixed before any published run.

An answer is right if, for one of the annotators' answers, it has at least half of that answer's
words, and is no more than 30 words longer. Words are compared by their Porter stems. Common words
and the question's own words do not count, unless the annotators' answer has no others.
"""

import re
import sqlite3
from collections.abc import Iterable

LEAST_SHARE = 0.5
MOST_EXTRA_WORDS = 30
COMMON = """a about an and any are as at be because been but by could did do for from had has have
he her him his i if in into is it its me my of on or our s she should so than that the their them
then there they this to up us very was we were what when which who will with would you your"""


def stems(text: str) -> set[str]:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
    database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(texts, row)")
    database.execute("INSERT INTO texts VALUES (?)", (text,))
    found = {stem for (stem,) in database.execute("SELECT term FROM stems")}
    database.close()
    return found


def length(text: str) -> int:
    return len(re.findall(r"\w+", text))


def is_right(answer: str | None, question: str, references: Iterable[str]) -> bool:
    if not answer:
        return False
    for reference in references:
        content = stems(reference) - stems(COMMON)
        wanted = content - stems(question) or content or stems(reference)
        is_brief = length(answer) <= length(reference) + MOST_EXTRA_WORDS
        if wanted and is_brief and len(wanted & stems(answer)) >= LEAST_SHARE * len(wanted):
            return True
    return False
