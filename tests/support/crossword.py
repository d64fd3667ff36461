"""A small crossword, and scripted players."""

from support.tasks import player

SLOTS = [f"{way}{number}" for way in "hv" for number in range(1, 6)]
LETTERS = "FLAPSREBUTAMBLEMOOSEENTER"
CLUES = "\n".join(f"Clue for {slot.upper()[::-1]}" for slot in SLOTS)


def words(letters):
    across = [letters[row * 5 : row * 5 + 5] for row in range(5)]
    return dict(zip(SLOTS, across + [letters[column::5] for column in range(5)], strict=True))


def grid(letters):
    return "\n".join(" ".join(letters[row * 5 : row * 5 + 5]) for row in range(5))


def fits(pattern, word):
    return all(held in ("_", letter) for held, letter in zip(pattern, word, strict=True))


def misleading(letters):
    """Knows the answers, but is surest of a wrong first word, which it spots only a step later.

    It suggests only words that fit the board, as it is asked to.
    """
    right = words(letters)

    def propose(state):
        board = {line[:2]: line[4:9] for line in state.split("\n")}
        fitting = [s for s in SLOTS if "_" in board[s] and fits(board[s], right[s])]
        lure = ["h1. QQQQQ (certain)"] if set(board.values()) == {"_____"} else []
        return "\n".join(lure + [f"{slot}. {right[slot].lower()} (high)" for slot in fitting])

    def value(aspect):
        pattern = aspect[:5]
        is_right = pattern == "QQQQQ" or any(fits(pattern, word) for word in right.values())
        return "sure" if is_right else "impossible"

    return player(propose=propose, value=value)
