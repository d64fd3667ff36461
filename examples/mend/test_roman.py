import unittest

from roman import from_roman


class Roman(unittest.TestCase):
    def test_repeated_letters_add_up(self) -> None:
        self.assertEqual(from_roman("XXX"), 30)

    def test_a_smaller_letter_first_is_taken_off(self) -> None:
        self.assertEqual(from_roman("MCMXCIV"), 1994)
