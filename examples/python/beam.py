"""Tree of Thoughts, breadth first, as a strategy of your own.

Usage: python beam.py "4 9 10 13"
"""

import sys

import reckon


def beam(search: reckon.Search, width: int = 5) -> None:
    level = [search.root]
    while level and not search.solved:
        # Every state is expanded at once, and its children are valued as soon as they are read.
        proposals = [search.propose(state) for state in level]
        valued = [search.value(children) for children in proposals]
        open_states = [child for children in valued for child in children if child.answer is None]
        level = sorted(open_states, key=lambda child: -(child.score or 0))[:width]


if __name__ == "__main__":
    result = reckon.solve("game24", sys.argv[1], beam)
    print(result.answer or result.status)
