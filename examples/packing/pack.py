"""Reads lists of sizes, and prints the bins for each."""

import json
import sys


# RECKON-BEGIN
def pack(sizes: list[int]) -> list[list[int]]:
    """Puts the sizes into as few bins as it can. A bin holds at most 100."""
    bins: list[list[int]] = [[]]
    for size in sizes:
        if sum(bins[-1]) + size > 100:
            bins.append([])
        bins[-1].append(size)
    return bins


# RECKON-END


print(json.dumps([pack(sizes) for sizes in json.load(sys.stdin)]))
