"""Prove every answer in word_problems.jsonl by brute force.

Each problem's function yields the answer once for every arrangement that fits the clues.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations, product
from pathlib import Path

Answers = Iterator[str]

KINDS = ("rota", "seating", "timetable", "grid", "liars")
MON, TUE, WED, THU, FRI, SAT, SUN = range(7)
WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def orders(count: int) -> Iterator[tuple[int, ...]]:
    """Every way to give `count` things the places 1 to `count`."""
    return permutations(range(1, count + 1))


def which(value: object, names: str, values: Iterable[object]) -> str:
    """The only one of the space-separated `names` whose entry in `values` is `value`."""
    (name,) = (n for n, v in zip(names.split(), values, strict=True) if v == value)
    return name


def beside(a: int, b: int, ring: int = 0) -> bool:
    """Whether two places are adjacent, in a line or round a table of `ring` seats."""
    return (a - b) % ring in (1, ring - 1) if ring else abs(a - b) == 1


def rota_1() -> Answers:
    for p in permutations(("hoovering", "bins", "bathroom", "shopping")):
        priya, callum, wen, _ = p
        if (
            priya not in ("shopping", "bathroom")
            and callum in ("bins", "hoovering")
            and wen != "bathroom"
        ):
            yield which("shopping", "Priya Callum Wen Dario", p)


def rota_2() -> Answers:
    for anika, boris, chidi, dana, emil in permutations(range(5)):
        if (
            boris not in (MON, TUE)
            and chidi == anika + 1
            and dana not in (MON, FRI)
            and anika != MON
            and not beside(emil, dana)
        ):
            yield WEEK[dana]


def rota_3() -> Answers:
    for marta, joel, suki, ben, ife, ross in set(permutations(("early", "middle", "late") * 2)):
        if {marta, joel} == {"early", "late"} and suki == ben and ife != "early" and joel != ross:
            yield which(ife, "Marta Joel Suki Ben Ross", (marta, joel, suki, ben, ross))


def rota_4() -> Answers:
    for p in set(permutations(("Hannah", "Hannah", "Omar", "Omar", "Fiona"))):
        if (
            all(p[day] != p[day + 1] for day in range(4))
            and p.index("Fiona") in (TUE, THU)
            and "Omar" not in (p[MON], p[WED])
            and p[FRI] != "Hannah"
        ):
            yield p[TUE]


def rota_5() -> Answers:
    for leo, maya, noor, pete in permutations(("cooking", "firewood", "water", "dishes")):
        if (
            leo in ("firewood", "water")
            and noor not in ("cooking", "firewood")
            and (maya != "cooking" or pete == "dishes")
            and pete != "dishes"
            and maya != "water"
            and (noor != "dishes" or leo == "firewood")
        ):
            yield noor


def rota_6() -> Answers:
    for gus, helen, imran, jo, kofi, lucia in orders(6):
        if (
            kofi == helen + 3
            and gus in (1, 6)
            and beside(imran, jo)
            and lucia < helen
            and jo not in (3, 4)
        ):
            yield str(imran)


def rota_7() -> Answers:
    for p in permutations(("sat am", "sat pm", "sun am", "sun pm", "off")):
        tess, victor, yusuf, alma, reggie = p
        if (
            tess in ("sat am", "sun am", "off")
            and victor in ("sun am", "off")
            and (yusuf == "off" or alma != "off")
            and alma in ("sun am", "off")
            and reggie in ("sun am", "sun pm", "off")
        ):
            yield which("off", "Tess Victor Yusuf Alma Reggie", p)


def rota_8() -> Answers:
    for p in permutations((THU, FRI, SAT, SUN)):
        oksana, bea, tariq, colm = p
        if tariq not in (SAT, SUN) and bea > colm and oksana != SUN and not beside(oksana, tariq):
            yield which(FRI, "Oksana Bea Tariq Colm", p)


def seating_1() -> Answers:
    for p in orders(5):
        nico, farah, greta, sam, ollie = p
        if sam == 2 and greta in (1, 5) and farah == nico + 1 and not beside(ollie, sam):
            yield which(4, "Nico Farah Greta Sam Ollie", p)


def seating_2() -> Answers:
    for p in permutations(range(6)):
        edith, ray, lucy, theo, carmen, phil = p
        if (
            abs(edith - ray) == 3
            and beside(lucy, edith, 6)
            and not beside(theo, lucy, 6)
            and not beside(theo, edith, 6)
            and not beside(carmen, ray, 6)
        ):
            yield which((phil + 3) % 6, "Edith Ray Lucy Theo Carmen Phil", p)


def seating_3() -> Answers:
    for p in orders(4):
        mei, jonas, abdul, rosa = p
        if mei < jonas and abdul not in (1, 4) and abs(rosa - mei) == 2 and not beside(jonas, mei):
            yield which(1, "Mei Jonas Abdul Rosa", p)


def seating_4() -> Answers:
    for p in permutations("ABCDEF"):
        karl, musa, harriet, lola, ivan, jade = p
        if (
            karl == "C"
            and musa in "CD"
            and harriet in "AF"
            and (lola in "ABC") == (karl in "ABC")
            and "".join(sorted((ivan, jade))) in ("AB", "BC", "DE", "EF")
            and ivan not in "BE"
        ):
            yield which("E", "Karl Musa Harriet Lola Ivan Jade", p)


def seating_5() -> Answers:
    for p in permutations(range(5)):  # seats are numbered clockwise
        okafor, _, patel, moreau, chen = p
        if (
            patel == (okafor + 2) % 5
            and not beside(moreau, okafor, 5)
            and not beside(chen, moreau, 5)
        ):
            yield which((moreau + 1) % 5, "Okafor Lindqvist Patel Moreau Chen", p)


def seating_6() -> Answers:
    for p in permutations(
        product(range(2), range(3))
    ):  # (row, column); 0 is the front and the window
        zara, eli, finn, gita, hugo, isla = p
        if (
            eli[0] == 0
            and finn == (gita[0] + 1, gita[1])
            and hugo[0] != finn[0]
            and isla[1] == 0
            and not (zara[0] == isla[0] and beside(zara[1], isla[1]))
            and hugo[1] != 0
        ):
            yield which((zara[0] - 1, zara[1]), "Zara Eli Finn Gita Hugo Isla", p)


def seating_7() -> Answers:
    for dev, erin, franco, gil, hattie, empty in orders(6):
        if (
            dev == 1
            and empty not in (1, 6)
            and beside(erin, franco)
            and abs(gil - hattie) == 3
            and beside(gil, empty)
            and not beside(franco, hattie)
        ):
            yield str(franco)


def seating_8() -> Answers:
    for p in permutations(product(("forwards", "backwards"), ("window", "aisle"))):
        nadia, owen, pilar, quentin = p
        if (
            nadia[0] == "forwards"
            and owen[1] == "window"
            and pilar[0] != owen[0]
            and pilar[1] != owen[1]
            and quentin[0] != owen[0]
        ):
            yield which(("backwards", "window"), "Nadia Owen Pilar Quentin", p)


def timetable_1() -> Answers:
    for p in orders(5):
        maths, history, art, french, chemistry = p
        if french == 3 and chemistry == history + 1 and maths < french and art not in (1, 5):
            yield which(2, "maths history art French chemistry", p)


def timetable_2() -> Answers:
    slots = (9, 10, 11, 14)
    for budget, hiring, design, legal in permutations(slots):
        if budget < 12 and hiring < budget and hiring != 9 and legal > design:
            yield which(design, "9am 10am 11am 2pm", slots)


def timetable_3() -> Answers:
    times = ("10:00", "10:30", "11:00", "11:30", "12:00", "12:30")
    for adeyemi, brandt, costa, dubois, eriksen, fujita in permutations(range(6)):
        if (
            adeyemi >= times.index("11:30")
            and dubois == fujita + 1
            and abs(brandt - costa) == 3
            and eriksen < brandt
            and fujita != 0
            and costa != eriksen + 1
        ):
            yield times[costa]


def timetable_4() -> Answers:
    for dentist, hairdresser, optician, bank, free in permutations(range(5)):
        if (
            dentist in (TUE, THU)
            and hairdresser > dentist
            and hairdresser != FRI
            and optician != MON
            and bank == optician + 1
        ):
            yield WEEK[free]


def timetable_5() -> Answers:
    slots = (10, 12, 14)
    for pottery, weaving, printing, baking, juggling, origami in set(permutations(slots * 2)):
        if (
            pottery != printing
            and weaving == origami
            and baking < juggling
            and pottery < origami
            and pottery != baking
        ):
            yield which(juggling, "10am noon 2pm", slots)


def timetable_6() -> Answers:
    half_four = 3  # the third of the five lessons
    for p in orders(5):
        arjun, bella, cass, dylan, esme = p
        if (
            beside(arjun, bella)
            and cass >= half_four
            and dylan + 1 <= half_four
            and arjun < esme < 5
            and bella != dylan + 1
        ):
            yield which(half_four, "Arjun Bella Cass Dylan Esme", p)


def timetable_7() -> Answers:
    hours = {"choir": 2, "drama": 2, "ballet": 1, "karate": 1}
    for p in permutations(hours):
        start = {group: 1 + sum(hours[g] for g in p[:i]) for i, group in enumerate(p)}
        if (
            start["karate"] == start["drama"] + hours["drama"]
            and start["ballet"] >= 3
            and p[0] != "drama"
            and start["karate"] + hours["karate"] <= 6
        ):
            yield f"{start['drama']}pm"


def timetable_8() -> Answers:
    for p in permutations(range(5)):
        anatomy, biochemistry, ethics, genetics, statistics = p
        if (
            not beside(anatomy, biochemistry)
            and ethics == genetics + 2
            and statistics in (MON, FRI)
            and anatomy < genetics
            and (statistics != FRI or biochemistry == THU)
        ):
            yield which(WED, "Anatomy Biochemistry Ethics Genetics Statistics", p)


def grid_1() -> Answers:
    people = ("Ingrid", "Paolo", "Ruth")
    for (_, rabbit, tortoise), (red, green, blue) in product(permutations(people), repeat=2):
        if (
            rabbit == green
            and "Paolo" not in (green, blue)
            and rabbit != "Ruth"
            and tortoise != red
        ):
            yield tortoise


def grid_2() -> Answers:
    for dishes, (tea, cola, lemonade, _) in product(
        permutations(("Kemi", "Lars", "Mona", "Nate")), repeat=2
    ):
        soup, burger, salad, curry = dishes
        if (
            curry == lemonade
            and tea == "Lars"
            and cola == "Kemi"
            and "Mona" not in (burger, curry)
            and salad not in (tea, cola)
            and soup != "Lars"
        ):
            yield which("Kemi", "soup burger salad curry", dishes)


def grid_3() -> Answers:
    for (_, bishop, cho, dunn), jobs in product(orders(4), repeat=2):
        nurse, chef, pilot, _ = jobs
        if pilot == cho + 1 and chef == 4 and bishop == 1 and dunn == nurse + 1:
            yield which(bishop, "nurse chef pilot teacher", jobs)


def grid_4() -> Answers:
    months = (4, 6, 9)
    for (_, una, vik), (portugal, norway, japan) in product(permutations(months), repeat=2):
        if norway == 6 and japan > una and vik != japan and una != portugal:
            yield which(vik, "April June September", months)


def grid_5() -> Answers:
    for children, (harp, flute, drums, violin, _) in product(permutations(range(6, 11)), repeat=2):
        aled, bronwen, cai, delyth, evan = children
        if (
            drums == 6
            and harp == cai + 2
            and bronwen == flute
            and bronwen > harp
            and evan == violin - 1
            and aled == 9
            and cai != violin
        ):
            yield str(delyth)


def grid_6() -> Answers:
    for towns, (_, candles, mugs, towels) in product(permutations((2, 4, 6, 8)), repeat=2):
        leeds, bristol, derby, exeter = towns
        if towels == 2 and exeter == 2 * mugs and candles == derby and bristol < leeds:
            yield which(mugs, "Leeds Bristol Derby Exeter", towns)


def grid_7() -> Answers:
    people = ("Sana", "Tobias", "Ursula", "Wes")
    for departments, (bike, bus, tram, car) in product(permutations(people), repeat=2):
        sales, payroll, marketing, _ = departments
        if (
            {tram, payroll} == {"Sana", "Wes"}
            and marketing == bike
            and "Tobias" not in (bike, bus)
            and car != sales
            and bus != "Wes"
        ):
            yield which("Wes", "sales payroll marketing support", departments)


def grid_8() -> Answers:
    for bakers, (scones, brownies, _, meringues) in product(orders(4), repeat=2):
        olive, pat, _, rafa = bakers
        if (
            brownies == pat - 1
            and meringues == 4
            and olive == scones
            and olive != 1
            and rafa > olive
            and pat != meringues
        ):
            yield which(brownies, "Olive Pat Quinn Rafa", bakers)


def liars_1() -> Answers:
    for culprit in ("Milo", "Jude", "Tara"):
        said = (culprit != "Milo", culprit == "Milo", culprit == "Jude")
        if said.count(False) == 1:
            yield which(False, "Milo Jude Tara", said)


def liars_2() -> Answers:
    for eater in ("Gwen", "Jack", "Hassan", "Iris"):
        said = (
            eater in ("Hassan", "Iris"),
            eater != "Gwen",
            eater in ("Gwen", "Iris"),
            eater == "Gwen",
        )
        if said.count(True) == 1:
            yield eater


def liars_3() -> Answers:
    for honest in product((True, False), repeat=5):
        asha, bruno, cleo, dmitri, elsa = honest
        if honest == (not bruno, cleo and dmitri, asha == elsa, not cleo, bruno):
            yield str(honest.count(False))


def liars_4() -> Answers:
    for kit, lorna, mateo, _ in orders(4):
        said = (kit < mateo, lorna == 4, mateo > lorna, mateo == 2)
        if said.count(False) == 1:
            yield which(False, "Kit Lorna Mateo Nell", said)


def liars_5() -> Answers:
    for place in ("shed", "garage", "porch", "greenhouse"):
        ned = place in ("shed", "garage")
        said = (ned, place != "porch", place in ("greenhouse", "shed"), not ned)
        if said.count(False) == 2:
            yield place


def liars_6() -> Answers:
    for truthful in product((True, False), repeat=5):
        abbott, baird, crane, doyle, ellis = truthful
        said = (baird, not crane and not doyle, abbott or ellis, not ellis, not baird and not doyle)
        if truthful == said and said.count(True) == 1:
            yield which(True, "Abbott Baird Crane Doyle Ellis", said)


def liars_7() -> Answers:
    for p in orders(4):
        fern, gabe, hana, idris = p
        texts = ((fern == 2, gabe == 1), (gabe == 3, hana == 2), (idris == 4, hana < fern))
        if all(first != second for first, second in texts):
            yield which(3, "Fern Gabe Hana Idris", p)


def liars_8() -> Answers:
    for locker in (14, 15, 20, 24, 27):
        said = (locker % 2 == 0, locker % 5 == 0, locker < 19, locker % 3 == 0)
        if said.count(False) == 1:
            yield which(False, "Vera Will Xena Yann", said)


def main() -> None:
    text = Path(__file__).with_name("word_problems.jsonl").read_text(encoding="utf-8")
    rows = [json.loads(line) for line in text.splitlines()]
    assert [row["id"] for row in rows] == [f"{kind}-{n}" for n in range(1, 9) for kind in KINDS]
    for row in rows:
        name = row["id"]
        solve: Callable[[], Answers] = globals()[name.replace("-", "_")]
        found = set(solve())
        assert found, f"{name}: no arrangement fits"
        assert len(found) == 1, f"{name}: several answers fit: {sorted(found)}"
        assert found == {row["answer"]}, f"{name}: the answer is {found}, not {row['answer']}"
        assert row["others"], f"{name}: no wrong candidates"
        assert row["answer"] not in row["others"], (
            f"{name}: the answer is among the wrong candidates"
        )
        assert name.startswith(row["kind"] + "-"), f"{name}: wrong kind"
    print(f"{len(rows)} answers proved")


if __name__ == "__main__":
    main()
