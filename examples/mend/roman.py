"""Roman numerals. One line is wrong, and test_roman.py shows it."""

VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def from_roman(numeral: str) -> int:
    total = 0
    for letter, following in zip(numeral, numeral[1:] + "I", strict=True):
        if VALUES[letter] <= VALUES[following]:
            total -= VALUES[letter]
        else:
            total += VALUES[letter]
    return total
