"""Runs a program of the `program` strategy, and reports the last line that it printed.

The program comes on standard input, and the one argument is the task's answer type. The report is
JSON: `answer` is that line in plain notation, and `rounded` is the same with inexact numbers cut to
the digits that two programs should share. With no answer, the reason goes to standard error.
"""

from __future__ import annotations

import ast
import builtins
import io
import json
import os
import re
import sys
import textwrap
import traceback
import types
from decimal import Context, Decimal, setcontext
from typing import Any

FILE = "<program>"
MOST_PRINTED_BYTES = 1 << 20
MOST_ANSWER_BYTES = 16 << 10
SHARED_DIGITS = 12
DECIMAL_DIGITS = 28  # that a Decimal is rounded to by default

# A string in double quotes is matched so that the numbers in it are passed over.
NUMBER = re.compile(r'"(?:\\.|[^"\\])*"|(?<![\w./])(-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)(?!\.?\w)')
NO_VALUE = re.compile(
    r"(?:^|\bis |[:=] ?)\$?[-+]?(?:None|nan|NaN|inf|Infinity)\.?$|[\[(,] ?-?(?:nan|inf)[,)\]]"
    r"|^<(?:function|generator|built-in|\S+ object at) "
)


class NoAnswer(BaseException):
    """A program's own `except Exception` does not catch it."""


class Printed(io.BytesIO):
    """Stands for the program's standard output."""

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MOST_PRINTED_BYTES:
            raise NoAnswer("The program printed more than 1 MiB. Print only the answer.")
        return super().write(data)

    def close(self) -> None:
        """What was printed is still to be read."""


def no_input(prompt: object = "") -> str:
    raise NoAnswer("There is no input to read. Write the problem's own values in the program.")


def run(source: str) -> str:
    """Returns what it printed. A last expression that prints nothing is shown, as in the REPL."""
    printed = Printed()
    sys.stdout = stream = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
    builtins.input = no_input
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    tree = ast.parse(source, FILE)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(tree, FILE, "exec", dont_inherit=True), vars(module))
        before = printed.tell()
        # After a print, a bare constant is a comment.
        if isinstance(last, ast.Expr) and not (before and isinstance(last.value, ast.Constant)):
            code = compile(ast.Expression(last.value), FILE, "eval", dont_inherit=True)
            value = eval(code, vars(module))
            if value is not None and printed.tell() == before:
                print(value, file=stream)
    except SystemExit as ending:
        if ending.code:
            raise
    return printed.getvalue().decode(errors="replace").replace("\0", "")


def describe(error: BaseException, source: str) -> str:
    """The line of the program that failed, and the error, with no path of this machine."""
    if isinstance(error, NoAnswer):
        return str(error)
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == FILE]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        numbers, message = [error.lineno or 0], error.msg
    elif isinstance(error, ImportError):
        message = message.split(" (/")[0] + ". Use only the standard library."
    lines = source.split("\n")
    places = [f"line {n}: {lines[n - 1].strip()[:200]}\n" for n in numbers if 0 < n <= len(lines)]
    return f"{''.join(places[-1:])}{type(error).__name__}: {message[:500]}".rstrip(": ")


def literal(text: str) -> Any:
    """The value that the text spells in JSON or in Python, or None."""
    try:
        return json.loads(text) if is_json(text) else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def last_line(printed: str, answer_type: str) -> str:
    """A list or an object that was printed over several lines counts as one, and a rule as none."""
    text = re.sub(r"(?m)^[-=*_#]{4,}$", "", printed).rstrip()
    starts = list(re.finditer(r"^(?:\w[\w ]*: ?)?([\[{])", text, re.M))
    if answer_type in ("json", "list") and starts:
        whole = text[starts[-1].start(1) :]
        if literal(whole) is not None:
            return re.sub(r"\n\s*", " ", whole)
    return re.split(r"[\r\n]", text)[-1].strip()


def without_label(line: str, source: str) -> str:
    """Takes "Total cost:" off, but leaves a title such as "Alien: Resurrection" whole."""
    line = re.sub(r"(?i)^(?:the )?(?:final )?(?:answer|result)(?: is\b:?| ?[:=])\s*", "", line)
    line = re.sub(r"^[^\W\d]\w+ = (?=-?\d[\d.]*$)", "", line)
    match = re.fullmatch(r"([^\W\d][^:\[{\"]*):\s+(.+)", line)
    if not match:
        return line
    label, value = match.groups()
    is_filled_in = re.search(re.escape(label.split()[-1]) + r"\s*:\s*[$€£]?[\"'{%]", source)
    is_amount = re.fullmatch(r"[-$€£]*\d[\d,.]*%?", value)
    is_only_label = ": " not in value or value[0] in "[{"
    return value if is_only_label and (is_filled_in or is_amount) else line


def without_constructors(text: str) -> str:
    text = re.sub(r"\b(?:np\.\w+|Decimal)\('?([^()']*)'?\)", r"\1", text)
    text = re.sub(r"\bnp\.(True|False)_", r"\1", text)
    text = re.sub(r"\bFraction\((-?\d+), 1\)", r"\1", text)
    return re.sub(r"\bFraction\((-?\d+), (\d+)\)", r"\1/\2", text)


def in_notation(text: str, answer_type: str) -> str:
    """Spells a Python value as the answer type does."""
    value = literal(text)
    if isinstance(value, set):
        value = sorted(
            value, key=lambda item: (0, item) if isinstance(item, int) else (1, str(item))
        )
    if answer_type in ("json", "list"):
        is_python = isinstance(value, (list, tuple, dict, bool)) and not is_json(text)
        return json.dumps(value, ensure_ascii=False, default=list) if is_python else text
    if answer_type in ("number", "math") and isinstance(value, (tuple, dict)) and len(value) == 1:
        return str(*value.values() if isinstance(value, dict) else value)
    if isinstance(value, list) and value and not any(isinstance(v, (list, dict)) for v in value):
        return ", ".join(map(str, value))
    return text


def significant(number: Decimal) -> int:
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def is_inexact(text: str) -> bool:
    """Whether it is as Python prints a float, or has all the digits of a Decimal."""
    has_all_digits = len(Decimal(text).as_tuple().digits) == DECIMAL_DIGITS
    return repr(float(text)) == text or (has_all_digits and not text.lstrip("-").isdigit())


def without_noise(number: Decimal) -> Decimal:
    """Rounding error shows as a run of zeros or nines before the last few digits."""
    if number == number.to_integral_value() and abs(number) < 2**53:
        return number
    for digits in range(15, SHARED_DIGITS - 1, -1):
        near = Context(prec=digits).plus(number)
        may_round = digits == 15 or digits > number.adjusted() + 3
        if may_round and significant(near) <= digits - 3:
            return near
    return number


def rounded(number: Decimal) -> Decimal:
    """Two places after the point are kept, however large it is."""
    return Context(prec=max(SHARED_DIGITS, number.adjusted() + 3)).plus(number)


def spelt(number: Decimal) -> str:
    plain = f"{number:f}" if number else "0"
    if abs(number.adjusted()) > 30 and number:
        return f"{number.normalize(Context(prec=DECIMAL_DIGITS)):e}"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def tidied(text: str, rounds: bool) -> str:
    def tidy(match: re.Match[str]) -> str:
        if not match[1] or len(match[1]) > 100 or not is_inexact(match[1]):
            return match[0]
        number = without_noise(Decimal(match[1]))
        return spelt(rounded(number) if rounds else number)

    fraction = re.fullmatch(r"(-?\d{1,15})/([1-9]\d{0,15})", text)
    if rounds and fraction:
        return spelt(rounded(Context().divide(*map(Decimal, fraction.groups()))))
    return NUMBER.sub(tidy, text)


def report(source: str, answer_type: str) -> str:
    line = last_line(run(source), answer_type)
    setcontext(Context())  # the program may have changed it
    if len(json.dumps(line)) > MOST_ANSWER_BYTES:
        raise NoAnswer("The last line that the program printed is over 16 KiB.")
    text = without_constructors(line)
    if answer_type != "regex":  # whose pattern may look for the label
        text = without_label(text, source)
    if not text:
        raise NoAnswer("The program printed no answer. Call its functions, and print the answer.")
    if NO_VALUE.search(text):
        raise NoAnswer(f"The program printed {re.sub(' at 0x.*', '>', line)}, which is no answer.")
    if answer_type != "regex":
        text = in_notation(text, answer_type)
    return json.dumps({"answer": tidied(text, False), "rounded": tidied(text, True)})


def main() -> None:
    answer_type = sys.argv.pop()
    source = textwrap.dedent(sys.stdin.read())
    # Nothing that the program writes, by whatever means, gets into the report.
    output, errors = (open(os.dup(n), "w", errors="replace") for n in (1, 2))  # noqa: SIM115
    for descriptor in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    try:
        print(report(source, answer_type), file=output, flush=True)
    except BaseException as error:
        print(describe(error, source), file=errors, flush=True)
        os._exit(1)
    os._exit(0)  # waits for no thread that the program left


main()
