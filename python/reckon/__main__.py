"""The `reckon` command, which is the C program beside the library."""

import os
import signal
import sys

from ._library import folder


def main() -> None:
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, and that is inherited
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(folder(), "reckon"), ["reckon", *sys.argv[1:]])


if __name__ == "__main__":
    main()
