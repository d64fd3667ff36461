"""The program in a real terminal."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import termios
import threading

from support.program import wait_until


class Terminal:
    def __init__(self, reckon, *words, **options):
        self.keyboard, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 120, 0, 0))
        self.reckon, self.raw = reckon, b""
        self.process = reckon.start(
            *words,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0),
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs) | options,
        )
        os.close(theirs)
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        with contextlib.suppress(OSError):
            while piece := os.read(self.keyboard, 4096):
                self.raw += piece

    @property
    def written(self):
        """All that was ever shown, without colours."""
        return re.sub(r"\033\[[\d;]*m", "", self.raw.decode(errors="replace"))

    @property
    def lines(self):
        """What stays on the screen."""
        return [line.split("\r")[-1].replace("\033[K", "") for line in self.written.split("\r\n")]

    def expect(self, pattern, times=1):
        wait_until(lambda: len(re.findall(pattern, self.written)) >= times)

    def await_editor(self):
        """A line editor shows its prompt a moment before it takes the keyboard over."""
        wait_until(lambda: not termios.tcgetattr(self.keyboard)[3] & termios.ECHO)

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def finish(self):
        try:
            return self.reckon.finish(self.process, None)
        finally:
            self.reader.join()
            os.close(self.keyboard)
            print(self.process.returncode, self.written)  # pytest shows it if the test fails
