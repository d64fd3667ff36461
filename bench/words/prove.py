"""Prove the answers in word_problems.jsonl by brute force.

Each problem has one function, which yields the answer once for every arrangement that fits
the clues. Positions count from zero unless a docstring says otherwise.
"""

import json
import sys
from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product
from pathlib import Path

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MON, TUE, WED, THU, FRI, SAT, SUN = range(7)


def orders(size: int) -> Iterator[tuple[int, ...]]:
    """Return every way to give `size` things one position each."""
    return permutations(range(size))


def at(position: int, names: str, positions: tuple[int, ...]) -> str:
    """Return the one of the space-separated names that holds the position."""
    return names.split()[positions.index(position)]


def clock(minutes: int) -> str:
    """Write minutes since midnight as a 24-hour time."""
    return f"{minutes // 60}:{minutes % 60:02}"


def apart(first: int, second: int, seats: int) -> int:
    """Return the shorter distance between two seats at a round table."""
    return min((first - second) % seats, (second - first) % seats)


def rota_1() -> Iterator[str]:
    """Positions are days."""
    for p in orders(3):
        nadia, owen, _ = p
        if owen not in (MON, WED) and nadia != MON:
            yield at(WED, "Nadia Owen Priya", p)


def rota_2() -> Iterator[str]:
    """Positions are days."""
    for carla, dev, elsie, farid, gwen in orders(5):
        if (
            dev == gwen + 1
            and carla not in (MON, FRI)
            and elsie < gwen
            and farid > carla
            and farid != FRI
        ):
            yield DAYS[farid]


def rota_3() -> Iterator[str]:
    """Shifts are in time order, so mornings are even."""
    for p in orders(4):
        hamish, ines, joel, keiko = p
        if hamish % 2 == joel % 2 == 0 and keiko < 2 and ines // 2 != joel // 2:
            yield at(0, "Hamish Ines Joel Keiko", p)


def rota_4() -> Iterator[str]:
    """Each night holds a name."""
    vets = ("Amara", "Bruno", "Chen")
    for night in product(vets, repeat=6):
        if any(night.count(vet) != 2 for vet in vets):
            continue
        if any(a == b for a, b in zip(night, night[1:], strict=False)):
            continue
        first, second = (day for day in range(6) if night[day] == "Bruno")
        if (
            "Amara" not in (night[MON], night[THU])
            and second == first + 3
            and night[SAT] == "Chen"
            and night[WED] != "Chen"
        ):
            yield night[TUE]


def rota_5() -> Iterator[str]:
    """Positions are days."""
    for p in orders(7):
        alun, bea, cormac, dilys, emeka, freya, gus = p
        if (
            emeka == alun + 3
            and cormac == freya + 1
            and bea in (SAT, SUN)
            and MON < gus < freya
            and abs(dilys - emeka) >= 3
        ):
            yield at(THU, "Alun Bea Cormac Dilys Emeka Freya Gus", p)


def rota_6() -> Iterator[str]:
    """Each person holds a sorted tuple of days."""
    threes, twos = list(combinations(range(5), 3)), list(combinations(range(5), 2))
    for rosa, sanjay, tilda, umar in product(threes, threes, twos, twos):
        if any((rosa + sanjay + tilda + umar).count(day) != 2 for day in range(5)):
            continue
        if any(day + 1 in sanjay for day in sanjay) or set(tilda) & set(umar):
            continue
        if rosa[2] == rosa[0] + 2 and tilda[1] == tilda[0] + 1 and TUE not in umar:
            yield " and ".join(DAYS[day] for day in sanjay if day in umar)


def rota_7() -> Iterator[str]:
    """Each person holds their jobs in week order."""
    for lena, marco, noor in product(permutations(("bins", "bathroom", "hoovering")), repeat=3):
        if (
            all(len(set(week)) == 3 for week in zip(lena, marco, noor, strict=False))
            and lena[0] == marco[1] == "bins"
            and noor[0] != "hoovering"
        ):
            yield lena[2]


def rota_8() -> Iterator[str]:
    """Positions are days."""
    for vera, wes, ximena, yusuf, zoe in orders(5):
        if (
            abs(vera - wes) != 1
            and yusuf < ximena
            and zoe in (TUE, THU)
            and (zoe != TUE or vera == FRI)
            and (zoe != THU or yusuf == WED)
        ):
            yield DAYS[ximena]


def seating_1() -> Iterator[str]:
    """Seats run left to right."""
    for p in orders(4):
        ava, ben, cleo, dan = p
        if cleo == 0 and ben == dan + 1 and abs(ava - cleo) != 1:
            yield at(3, "Ava Ben Cleo Dan", p)


def seating_2() -> Iterator[str]:
    """Seats run round the table."""
    for p in orders(6):
        greta, hugo, imran, jess, kofi, _ = p
        if (
            apart(greta, hugo, 6) == 3
            and apart(imran, greta, 6) == 1
            and 1 not in (apart(jess, greta, 6), apart(jess, imran, 6), apart(kofi, hugo, 6))
        ):
            yield at((kofi + 3) % 6, "Greta Hugo Imran Jess Kofi Lucia", p)


def seating_3() -> Iterator[str]:
    """Seats run front to back in pairs, with windows even."""
    for p in orders(6):
        mina, nils, oscar, petra, quentin, ruth = p
        if mina == nils + 2 and petra == 4 and oscar // 2 == ruth // 2 and oscar % 2 == quentin % 2:
            yield at(1, "Mina Nils Oscar Petra Quentin Ruth", p)


def seating_4() -> Iterator[str]:
    """Seats count from one."""
    for tomas, una, vikram, wendy, yara in permutations(range(1, 6)):
        if una % 2 == 0 and abs(tomas - wendy) == 3 and vikram > yara and abs(yara - una) != 1:
            yield str(vikram)


def seating_5() -> Iterator[str]:
    """Seats run left to right."""
    for p in orders(7):
        angus, bettina, colette, harriet, idris, moira, sunil = p
        if (
            moira == 3
            and harriet in (0, 6)
            and abs(idris - angus) == 3
            and abs(angus - sunil) == 1
            and 1 not in (abs(bettina - moira), abs(sunil - moira))
            and colette < sunil
            and bettina > idris
        ):
            yield at(2, "Angus Bettina Colette Harriet Idris Moira Sunil", p)


def seating_6() -> Iterator[str]:
    """Seats run clockwise."""
    for p in orders(8):
        aldo, brigid, cyrus, dora, eitan, fiona, gil, hana = p
        if (
            cyrus == (aldo + 2) % 8
            and apart(aldo, dora, 8) == 4
            and apart(brigid, gil, 8) == apart(brigid, eitan, 8) == 1
            and apart(hana, aldo, 8) != 1
            and apart(hana, gil, 8) != 4
        ):
            yield at((fiona + 4) % 8, "Aldo Brigid Cyrus Dora Eitan Fiona Gil Hana", p)


def seating_7() -> Iterator[str]:
    """The first two seats face forwards, and windows are even."""
    for p in orders(4):
        jorge, kirsty, liam, mei = p
        if kirsty < 2 and abs(liam - kirsty) == 2 and mei % 2 == 0 and jorge // 2 != liam // 2:
            yield at(0, "Jorge Kirsty Liam Mei", p)


def seating_8() -> Iterator[str]:
    """Desks run left to right, a row at a time from the front."""
    for p in orders(9):
        abel, bianca, conor, daisy, ezra, fatima, gabe, holly, ivan = p
        if (
            ezra >= 6
            and holly == ezra - 3
            and gabe == ezra - 1
            and gabe // 3 == ezra // 3
            and bianca % 3 == ezra % 3
            and fatima == daisy + 3
            and conor // 3 > ivan // 3
            and abel == fatima + 1
            and abel // 3 == fatima // 3
        ):
            yield at(1, "Abel Bianca Conor Daisy Ezra Fatima Gabe Holly Ivan", p)


def timetable_1() -> Iterator[str]:
    """Positions are in time order."""
    for dentist, haircut, bank in orders(3):
        if haircut > dentist and bank not in (0, 2):
            yield ("13:00", "14:30", "16:00")[haircut]


def timetable_2() -> Iterator[str]:
    """Positions are in time order."""
    for p in orders(5):
        maths, french, history, chemistry, geography = p
        if (
            chemistry == maths + 1
            and 0 < french < history
            and geography > chemistry
            and abs(geography - history) != 1
        ):
            yield at(3, "maths French history chemistry geography", p)


def timetable_3() -> Iterator[str]:
    """A position is twice the slot plus the room."""
    for p in orders(6):
        caching, testing, security, databases, compilers, networking = p
        if (
            testing // 2 == compilers // 2 != 2
            and databases == security + 2
            and security // 2 < caching // 2
            and networking % 2 != testing % 2
        ):
            names = "Caching Testing Security Databases Compilers Networking"
            yield at(networking % 2, names, p)


def timetable_4() -> Iterator[str]:
    """Classes are identified by their lengths in minutes."""
    ballet, salsa, jazz, tap = 90, 60, 45, 30
    for order in permutations((ballet, salsa, jazz, tap)):
        start = {length: 13 * 60 + sum(order[:i]) for i, length in enumerate(order)}
        if (
            14 * 60 <= start[ballet] <= 16 * 60 - ballet
            and tap not in (order[0], order[3])
            and start[jazz] > start[tap]
            and start[ballet] != start[tap] + tap
        ):
            yield clock(start[tap])


def timetable_5() -> Iterator[str]:
    """Positions are days."""
    for biology, latin, music, physics, economics in orders(5):
        if (
            physics == latin + 2
            and economics > physics
            and music not in (MON, FRI)
            and biology > latin
            and abs(biology - economics) != 1
        ):
            yield DAYS[music]


def timetable_6() -> Iterator[str]:
    """Times are minutes after 13:00."""
    busy = ((0, 45), (210, 240), (75, 105), (60, 120 + 20))
    for start in range(0, 181, 30):
        if all(start + 60 <= begin or start >= end for begin, end in busy):
            yield clock(13 * 60 + start)


def timetable_7() -> Iterator[str]:
    """Positions are starting hours."""
    for p in permutations(range(17, 24)):
        halcyon, juniper, marlin, osprey, quartz, tundra, velvet = p
        if (
            abs(juniper - velvet) == 3
            and marlin == osprey + 1
            and marlin < quartz < 23
            and tundra in (17, 23)
            and juniper < osprey
            and halcyon > tundra
        ):
            yield at(21, "Halcyon Juniper Marlin Osprey Quartz Tundra Velvet", p)


def timetable_8() -> Iterator[str]:
    """Half days are in time order, so mornings are even."""
    for p in orders(6):
        plumber, electrician, plasterer, tiler, glazier, carpenter = p
        if (
            plasterer // 2 > max(plumber // 2, electrician // 2)
            and tiler > plasterer
            and electrician % 2 == 1
            and glazier % 2 == 0
            and carpenter // 2 < plumber // 2 != electrician // 2
        ):
            yield at(3, "plumber electrician plasterer tiler glazier carpenter", p)


def grid_1() -> Iterator[str]:
    """Each person holds a pet."""
    for _, raj, molly in permutations(("rabbit", "parrot", "tortoise")):
        if raj != "parrot" and molly not in ("rabbit", "parrot"):
            yield raj


def grid_2() -> Iterator[str]:
    """Positions are people."""
    anil, beth, carys = range(3)
    for (latte, tea, cocoa), cakes in product(orders(3), repeat=2):
        scone, brownie, _ = cakes
        if tea == scone and anil not in (latte, scone) and brownie != cocoa and carys != latte:
            yield at(beth, "scone brownie flapjack", cakes)


def grid_3() -> Iterator[str]:
    """Positions are the four months in order."""
    for (dina, euan, flora, gareth), places in product(orders(4), repeat=2):
        portugal, norway, greece, _ = places
        if (
            greece == 1
            and gareth < greece
            and dina == 3
            and portugal == norway + 1
            and flora != norway
        ):
            yield at(euan, "Portugal Norway Greece Iceland", places)


def grid_4() -> Iterator[str]:
    """Positions are floors, from the bottom."""
    for people, (cello, flute, drums, banjo), jobs in product(orders(4), repeat=3):
        hedda, ismail, jun, katya = people
        nurse, baker, pilot, teacher = jobs
        if (
            ismail == cello
            and jun == banjo
            and baker == 0
            and pilot == drums + 1
            and teacher == jun + 1
            and nurse > flute
            and hedda > katya
            and katya != baker
            and ismail != pilot
        ):
            yield at(hedda, "nurse baker pilot teacher", jobs)


def grid_5() -> Iterator[str]:
    """Houses run left to right."""
    for owners, (red, green, blue, _, white) in product(orders(5), repeat=2):
        okafor, lindqvist, patel, moreau, tanaka = owners
        if okafor == red and green == white - 1 and moreau == 0 and abs(moreau - blue) == 1:
            for roses, tulips, ferns, lavender, dahlias in orders(5):
                if (
                    tulips == 2
                    and green == lavender
                    and abs(ferns - tanaka) == 1
                    and lindqvist == roses
                    and patel != ferns
                ):
                    yield at(dahlias, "Okafor Lindqvist Patel Moreau Tanaka", owners)


def grid_6() -> Iterator[str]:
    """Positions are prices."""
    for people, things in product(permutations((10, 15, 20, 25)), repeat=2):
        niamh, otto, pilar, rhys = people
        lamp, mirror, teapot, timepiece = things
        if (
            mirror == otto + 10
            and pilar == teapot
            and niamh == pilar + 5
            and timepiece < lamp
            and rhys not in (mirror, timepiece)
        ):
            yield str(teapot)


def grid_7() -> Iterator[str]:
    """Positions are in finishing order."""
    for (sofia, theo, uma, viktor), shirts in product(orders(4), repeat=2):
        orange, purple, black, silver = shirts
        if (
            purple == theo - 1
            and {uma, silver} == {0, 3}
            and viktor < sofia
            and orange == black + 1
            and theo != silver
        ):
            yield at(theo, "orange purple black silver", shirts)


def grid_8() -> Iterator[str]:
    """Positions are ranks, best first."""
    for people, (lemon, ginger, cherry, walnut, coffee) in product(orders(5), repeat=2):
        ada, boris, celia, duncan, esme = people
        if (
            0 in (ginger, cherry)
            and lemon == esme + 2
            and ada == celia - 1
            and boris > celia
            and coffee == walnut + 1
            and coffee < cherry
            and duncan < walnut
        ):
            yield at(coffee, "Ada Boris Celia Duncan Esme", people)


def liars_1() -> Iterator[str]:
    """Try each culprit and count the true statements."""
    for who in ("Alfie", "Bella", "Callum"):
        if sum((who == "Bella", who != "Bella", who != "Callum")) == 1:
            yield who


def liars_2() -> Iterator[str]:
    """Try each culprit and count the false statements."""
    for who in ("Gina", "Hal", "Ivy", "Jonas"):
        ivy = who == "Jonas"
        if (who in ("Hal", "Ivy"), who != "Hal", ivy, not ivy).count(False) == 1:
            yield who


def liars_3() -> Iterator[str]:
    """True means honest."""
    for cards in product((True, False), repeat=3):
        kai, lotte, milo = cards
        if kai == (sum(cards) == 0) and lotte == (sum(cards) == 1) and milo == (not lotte):
            yield " and ".join(
                n for n, card in zip(("Kai", "Lotte", "Milo"), cards, strict=False) if card
            )


def liars_4() -> Iterator[str]:
    """Try each box and count the true labels."""
    for box in ("oak", "tin", "glass", "leather"):
        if sum((box in ("tin", "glass"), box != "tin", box == "oak", box == "glass")) == 2:
            yield box


def liars_5() -> Iterator[str]:
    """True means truthful."""
    for types in product((True, False), repeat=5):
        pia, quinn, ravi, saskia, tom = types
        if types == (not quinn, ravi and saskia, ravi == tom, not (pia and tom), ravi != quinn):
            yield str(types.count(False))


def liars_6() -> Iterator[str]:
    """A statement is true exactly when its speaker is not on a lying day."""
    bram, cosima, dmitri = (MON, TUE, FRI), (WED, THU, SUN), (TUE, SAT)
    for day in range(7):
        claims = ((day + 1) % 7 in bram, (day - 1) % 7 in bram, day not in (SAT, SUN))
        if claims == (day not in bram, day not in cosima, day not in dmitri):
            yield DAYS[day]


def liars_7() -> Iterator[str]:
    """Places count from one."""
    for p in permutations(range(1, 6)):
        edie, femi, goran, hattie, isaac = p
        texts = (
            (edie == 2, femi == 1),
            (femi == 3, hattie == 4),
            (isaac == 3, goran == 5),
            (hattie == 2, femi == 5),
            (goran == 1, edie == 4),
        )
        if all(first != second for first, second in texts):
            yield at(3, "Edie Femi Goran Hattie Isaac", p)


def liars_8() -> Iterator[str]:
    """Try each thief with each lookout."""
    guests = ("Jasper", "Kamala", "Leon", "Maeve", "Nico", "Odette")
    for thief, lookout in permutations(guests, 2):
        involved = (thief, lookout)
        leon = "Kamala" in involved or "Jasper" in involved
        claims = (
            "Odette" not in involved,
            thief in ("Leon", "Nico"),
            leon,
            "Nico" in involved,
            lookout != "Maeve",
            leon,
        )
        if all(
            claim == (guest not in involved) for guest, claim in zip(guests, claims, strict=False)
        ):
            yield thief


def main() -> None:
    """Exit with an error unless every problem has its stated answer and no other."""
    path = Path(__file__).with_name("word_problems.jsonl")
    problems = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for problem in problems:
        solve: Callable[[], Iterator[str]] = globals()[problem["id"].replace("-", "_")]
        found = set(solve())
        if found != {problem["answer"]}:
            sys.exit(f"{problem['id']}: expected {problem['answer']!r}, found {sorted(found)}")
    print(f"{len(problems)} problems proved, each with exactly one answer")


if __name__ == "__main__":
    main()
