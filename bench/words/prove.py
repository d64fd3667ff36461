"""Prove each answer in word_problems.jsonl by enumerating every arrangement.

Each problem's function yields the answer once for every arrangement that fits its clues.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, permutations, product
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Answers = Iterator[str]

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
MON, TUE, WED, THU, FRI, SAT = range(6)
KINDS = ("rota", "seating", "timetable", "grid", "liars")


def assign(names: str, values: Iterable[T]) -> Iterator[dict[str, T]]:
    """Yield every way of handing out the values, one to each space-separated name."""
    keys = names.split()
    for order in permutations(values):
        yield dict(zip(keys, order, strict=True))


def match(people: str, *groups: str) -> Iterator[dict[str, str]]:
    """Yield every logic grid, as a map from each thing to the person who has it."""
    for parts in product(*(assign(group, people.split()) for group in groups)):
        yield {thing: person for part in parts for thing, person in part.items()}


def who(plan: dict[str, T], value: T) -> str:
    """Return the one name that has this value."""
    (name,) = (key for key, held in plan.items() if held == value)
    return name


def beside(a: int, b: int) -> bool:
    """Say whether two places in a line are adjacent."""
    return abs(a - b) == 1


def beside_round(a: int, b: int, size: int) -> bool:
    """Say whether two places in a circle are adjacent."""
    return (a - b) % size in (1, size - 1)


def rota_1() -> Answers:
    for p in assign("Marek Josie Anil", ("bins", "hoovering", "bathroom")):
        if p["Marek"] != "bathroom" and p["Josie"] != "hoovering" and p["Anil"] == "bins":
            yield who(p, "bathroom")


def rota_2() -> Answers:
    for p in assign("Dana Wes Farah Colm Yuki", range(5)):
        if (
            p["Dana"] in (MON, THU)
            and p["Wes"] == p["Farah"] + 1
            and p["Colm"] > WED
            and MON not in (p["Yuki"], p["Farah"])
            and p["Yuki"] < p["Wes"]
        ):
            yield who(p, WED)


def rota_3() -> Answers:
    vets = ("Okafor", "Lindqvist", "Baird")
    for night in product(vets, repeat=6):
        if (
            all(night.count(vet) == 2 for vet in vets)
            and all(a != b for a, b in pairwise(night))
            and night[MON] == "Lindqvist"
            and "Okafor" not in (night[TUE], night[SAT])
            and night[SAT] != "Baird"
        ):
            yield night[THU]


def rota_4() -> Answers:
    for p in assign("Hattie Omar Bea Luis Nell Greg", (0, 0, 1, 1, 2, 2)):
        if (
            {p["Hattie"], p["Omar"], p["Bea"]} == {0, 1, 2}
            and p["Omar"] != 0
            and p["Bea"] > p["Omar"]
            and p["Luis"] == 2
            and p["Nell"] != p["Hattie"]
        ):
            yield ("morning", "afternoon", "evening")[p["Nell"]]


def rota_5() -> Answers:
    for p in assign("Theo Ines Raj Molly", ("cooking", "firewood", "water", "dishes")):
        if (
            p["Theo"] not in ("cooking", "dishes")
            and p["Ines"] in ("water", "dishes")
            and (p["Theo"] != "firewood" or p["Ines"] == "cooking")
            and p["Molly"] != "firewood"
        ):
            yield p["Molly"]


def rota_6() -> Answers:
    for p in assign("Carmen Dev Ruth Sol Imogen", range(5)):
        if (
            p["Carmen"] in (MON, WED)
            and p["Dev"] in (MON, TUE, THU)
            and p["Ruth"] in (WED, FRI)
            and p["Sol"] in (MON, WED)
            and p["Imogen"] in (TUE, FRI)
        ):
            yield DAYS[p["Imogen"]]


def rota_7() -> Answers:
    for p in assign("Alba Kenji Tariq Zoe Piotr Mae", range(1, 7)):
        if (
            p["Kenji"] == p["Alba"] + 3
            and p["Tariq"] in (1, 6)
            and p["Zoe"] == p["Kenji"] - 1
            and p["Piotr"] not in (1, 2, 3)
            and p["Mae"] < p["Alba"]
        ):
            yield str(p["Zoe"])


def rota_8() -> Answers:
    for p in assign("Grace Tomasz Adaeze Finn", ("early", "late", "night", "off")):
        if (
            "off" in (p["Adaeze"], p["Grace"])
            and "night" not in (p["Grace"], p["Finn"])
            and p["Tomasz"] != "early"
            and (p["Tomasz"] != "night" or p["Finn"] == "off")
        ):
            yield who(p, "early")


def seating_1() -> Answers:
    for p in assign("Nadia Paul Keisha Rob", range(4)):
        if p["Rob"] == 0 and p["Paul"] == p["Keisha"] - 1 and p["Nadia"] not in (0, 3):
            yield who(p, 3)


def seating_2() -> Answers:
    for p in assign("Gran Pete Sofia Max Leila Howard", range(6)):
        if (
            abs(p["Gran"] - p["Howard"]) == 3
            and beside_round(p["Sofia"], p["Gran"], 6)
            and not beside_round(p["Pete"], p["Howard"], 6)
            and not beside_round(p["Max"], p["Sofia"], 6)
        ):
            yield who(p, (p["Pete"] + 3) % 6)


def seating_3() -> Answers:
    for p in assign("Ola Bruno Tess Vikram Hugh", range(1, 6)):
        if (
            p["Tess"] % 2 == 0
            and abs(p["Bruno"] - p["Ola"]) == 3
            and p["Vikram"] > p["Tess"]
            and p["Hugh"] not in (1, 5)
            and beside(p["Bruno"], p["Hugh"])
        ):
            yield str(p["Bruno"])


def seating_4() -> Answers:
    partner = {"North": "South", "South": "North", "East": "West", "West": "East"}
    for p in assign("Edith Walter Mina Clive", partner):
        if (
            p["Mina"] == "North"
            and partner[p["Walter"]] not in (p["Edith"], p["Mina"])
            and p["Clive"] != "East"
        ):
            yield p["Walter"]


def seating_5() -> Answers:
    # A desk is (row, column): row 0 is the front; column 0 is the window, 1 the middle.
    for p in assign("Arlo Bettina Cyrus Dee Eun-ji Femi", product(range(2), range(3))):
        row, column = p["Cyrus"]
        next_to_cyrus = {(row, column - 1), (row, column + 1)}
        if (
            p["Femi"] == (p["Arlo"][0] + 1, p["Arlo"][1])
            and p["Dee"] == (1, 0)
            and row != p["Dee"][0]
            and p["Arlo"] not in next_to_cyrus
            and p["Bettina"] not in next_to_cyrus
        ):
            yield who(p, (0, 1))


def seating_6() -> Answers:
    for p in assign("Oskar Lucy Mo Harriet Jin", range(1, 6)):
        if (
            beside(p["Harriet"], p["Jin"])
            and beside(p["Harriet"], p["Oskar"])
            and p["Mo"] < p["Lucy"]
            and not beside(p["Lucy"], p["Mo"])
            and not beside(p["Lucy"], p["Oskar"])
        ):
            yield who(p, 2)


def seating_7() -> Answers:
    # Seat numbers rise towards each player's own left.
    for p in assign("Amara Declan Yusuf Colette Stan", range(5)):
        if (
            p["Declan"] == (p["Amara"] + 1) % 5
            and not beside_round(p["Yusuf"], p["Amara"], 5)
            and not beside_round(p["Yusuf"], p["Declan"], 5)
            and not beside_round(p["Stan"], p["Amara"], 5)
        ):
            yield who(p, (p["Colette"] - 1) % 5)


def seating_8() -> Answers:
    seats = {0: "14A", 1: "14B", 2: "14C", 4: "14D", 5: "14E", 6: "14F"}  # 3 is the aisle
    for p in assign("Mum Dad Nana Ellie Sam Toby", seats):
        if (
            seats[p["Nana"]] == "14D"
            and beside(p["Toby"], p["Mum"])
            and (p["Sam"] < 3) != (p["Ellie"] < 3)
            and p["Dad"] not in (0, 6)
            and p["Sam"] not in (0, 6)
        ):
            yield seats[p["Sam"]]


def timetable_1() -> Answers:
    for p in assign("dentist haircut bank optician", range(9, 13)):
        if (
            p["bank"] < p["dentist"]
            and p["haircut"] not in (9, 12)
            and p["optician"] == p["dentist"] + 1
        ):
            yield f"{p['dentist']}:00"


def timetable_2() -> Answers:
    for p in assign("maths French art history PE", range(1, 6)):
        if (
            p["PE"] in (1, 5)
            and p["art"] == p["history"] + 1
            and p["maths"] < p["French"]
            and p["maths"] != 1
            and p["French"] not in (4, 5)
        ):
            yield who(p, 4)


def timetable_3() -> Answers:
    slots = {0: "09:30", 1: "10:30", 2: "11:30", 4: "14:00", 5: "15:00", 6: "16:00"}
    lunch = 3
    for p in assign("Caching Security Testing Compilers Accessibility Databases", slots):
        if (
            p["Security"] > lunch
            and p["Testing"] > p["Security"]
            and (p["Testing"] < lunch) != (p["Compilers"] < lunch)
            and p["Databases"] == p["Caching"] + 1
            and p["Compilers"] != 0
        ):
            yield slots[p["Databases"]]


def timetable_4() -> Answers:
    starts = {"10am": 10, "11am": 11, "1pm": 13, "2pm": 14, "3pm": 15, "4pm": 16}
    busy = ((0, 11), (16, 24), (13, 14.5), (11, 12))  # Rhea, Jonas, Lin, the room
    for label, start in starts.items():
        if all(start + 1 <= begin or start >= end for begin, end in busy):
            yield label


def timetable_5() -> Answers:
    for p in assign("pottery yoga salsa chess Spanish", range(5)):
        if (
            p["pottery"] == p["chess"] + 2
            and p["Spanish"] in (MON, FRI)
            and p["salsa"] > p["pottery"]
            and p["chess"] != MON
        ):
            yield DAYS[p["yoga"]]


def timetable_6() -> Answers:
    for biology, chemistry, statistics, economics, latin in product(range(3), repeat=5):
        if (
            statistics not in (biology, chemistry, economics, latin)
            and chemistry not in (biology, economics)
            and economics != latin
            and statistics == WED
            and latin != MON
        ):
            yield DAYS[biology]


def timetable_7() -> Answers:
    # Times are minutes after 1pm.
    length = {"budget": 60, "hiring": 30, "roadmap": 90, "retro": 30}
    for order in permutations(length):
        start = {name: sum(length[m] for m in order[:i]) for i, name in enumerate(order)}
        if (
            start["retro"] > start["roadmap"]
            and start["retro"] + length["retro"] <= 150
            and "budget" not in (order[0], order[-1])
            and start["hiring"] >= 120
        ):
            yield from (m for m in order if start[m] <= 135 < start[m] + length[m])


def timetable_8() -> Answers:
    # Slots 0 to 4 are 3:30, 4:00, 4:30, 5:00 and 5:30.
    for p in assign("Noor Zayd Felix Greta Isaac", range(5)):
        if (
            beside(p["Noor"], p["Zayd"])
            and p["Felix"] >= 3
            and p["Greta"] in (0, 1)
            and not beside(p["Isaac"], p["Felix"])
            and p["Noor"] != 2
        ):
            yield who(p, 3)


def grid_1() -> Answers:
    pets = "rabbit parrot tortoise"
    for g in match("Hana Luca Bridget", pets, "Leeds Bath Derby"):
        if (
            g["parrot"] == g["Bath"]
            and g["Derby"] == "Hana"
            and g["rabbit"] != "Hana"
            and g["Bath"] != "Luca"
        ):
            yield from (pet for pet in pets.split() if g[pet] == "Luca")


def grid_2() -> Answers:
    foods = "croissant muffin bagel brownie"
    for g in match("Marcus Elif Jo Sandeep", "latte mocha espresso tea", foods):
        if (
            g["tea"] == g["bagel"]
            and g["espresso"] == "Elif"
            and g["brownie"] == "Jo"
            and "Marcus" not in (g["tea"], g["muffin"])
            and g["mocha"] != g["brownie"]
        ):
            yield from (food for food in foods.split() if g[food] == g["mocha"])


def grid_3() -> Answers:
    for p, q in product(
        assign("Ivo Renata Kwame Tilda", range(1, 5)),
        assign("cello drums flute banjo", range(1, 5)),
    ):
        if (
            q["drums"] == 1
            and p["Renata"] == q["flute"] + 1
            and p["Kwame"] > p["Renata"]
            and q["cello"] != 4
            and p["Tilda"] != q["drums"]
        ):
            yield who(p, q["banjo"])


def grid_4() -> Answers:
    months = (5, 7, 9)
    for p, q in product(assign("Gwen Abdi Lars", months), assign("Portugal Norway Greece", months)):
        if (
            q["Norway"] == 7
            and q["Greece"] > p["Gwen"]
            and p["Lars"] < p["Abdi"]
            and p["Gwen"] != q["Portugal"]
        ):
            yield who(q, p["Lars"])


def grid_5() -> Answers:
    ages = (5, 7, 9, 11)
    for p, q in product(
        assign("Poppy Ravi Elsa Conor", ages),
        assign("pirate witch robot dragon", ages),
    ):
        if (
            q["robot"] == p["Poppy"] + 4
            and p["Conor"] > q["robot"]
            and q["pirate"] > q["dragon"]
            and p["Poppy"] != q["dragon"]
            and p["Ravi"] != q["robot"]
        ):
            yield str(q["dragon"])


def grid_6() -> Answers:
    makes = "Ford Honda Volvo Skoda"
    for g in match("Patel Doyle Kim Novak", makes, "brakes clutch battery exhaust"):
        if (
            g["Volvo"] == g["clutch"]
            and g["battery"] == "Kim"
            and g["Honda"] not in ("Kim", g["brakes"])
            and "Doyle" in (g["Ford"], g["Volvo"])
            and "Patel" not in (g["Volvo"], g["exhaust"])
            and g["Ford"] != g["brakes"]
        ):
            yield from (make for make in makes.split() if g[make] == "Kim")


def grid_7() -> Answers:
    for p, q in product(
        assign("Una Pablo Shreya Neil Odette", range(1, 6)),
        assign("lemon carrot ginger coffee plum", range(1, 6)),
    ):
        if (
            q["ginger"] == 1
            and p["Pablo"] == q["carrot"] + 1
            and p["Shreya"] == 5
            and p["Una"] == q["plum"]
            and p["Neil"] < p["Odette"]
            and q["coffee"] == p["Una"] - 1
        ):
            yield who(p, q["coffee"])


def grid_8() -> Answers:
    classes = "bard cleric rogue"
    for g in match("Tobias Wren Malik", "elf dwarf gnome", classes):
        if (
            g["dwarf"] != g["rogue"]
            and "Wren" not in (g["elf"], g["cleric"])
            and g["elf"] == g["bard"]
            and g["dwarf"] != "Tobias"
        ):
            yield from (name for name in classes.split() if g[name] == "Malik")


def false_speakers(said: dict[str, bool]) -> list[str]:
    """Return the speakers whose statements are false."""
    return [name for name, true in said.items() if not true]


def liars_1() -> Answers:
    for culprit in ("Milo", "Tara", "Joss"):
        said = {"Milo": culprit == "Tara", "Tara": culprit == "Joss", "Joss": culprit != "Joss"}
        if len(lying := false_speakers(said)) == 1:
            yield lying[0]


def liars_2() -> Answers:
    for culprit in ("Bev", "Carlos", "Nisha", "Owen"):
        said = {
            "Bev": culprit != "Carlos",
            "Carlos": culprit in ("Bev", "Nisha"),
            "Nisha": culprit in ("Owen", "Carlos"),
        }
        said["Owen"] = said["Bev"]
        if false_speakers(said) == [culprit]:
            yield culprit


def liars_3() -> Answers:
    for honest in product((True, False), repeat=5):
        petra, lyle, simone, dmitri, hal = honest
        said = (not lyle, simone != dmitri, petra and not hal, petra or lyle, simone == hal)
        if said == honest:
            yield str(honest.count(False))


def liars_4() -> Answers:
    for place in ("shed", "garage", "attic", "porch"):
        said = (
            place in ("shed", "attic"),
            place != "garage",
            place in ("porch", "garage"),
            place == "shed",
        )
        if sum(said) == 1:
            yield place


def liars_5() -> Answers:
    for p in assign("Ffion Gus Hiro Lottie", range(1, 5)):
        said = {
            "Lottie": p["Lottie"] == 2,
            "Ffion": p["Ffion"] == 1,
            "Hiro": p["Gus"] < p["Lottie"],
            "Gus": p["Gus"] < p["Ffion"],
        }
        if len(lying := false_speakers(said)) == 1:
            yield lying[0]


def liars_6() -> Answers:
    for culprit in ("Rosa", "Kit", "Andre", "Mei", "Baz"):
        rosa = culprit in ("Kit", "Andre")
        said = (rosa, culprit not in ("Kit", "Mei"), culprit == "Baz", not rosa, culprit != "Rosa")
        if said.count(False) == 2:
            yield culprit


def liars_7() -> Answers:
    for roll in range(1, 7):
        if sum((roll % 2 == 0, roll > 3, roll < 5, roll in (1, 5))) == 1:
            yield str(roll)


def liars_8() -> Answers:
    for honest in product((True, False), repeat=4):
        ingram, achebe, soto, whitlock = honest
        said = (soto and whitlock, not whitlock, not achebe, ingram or soto)
        if said == honest and honest.count(False) == 1:
            yield ("Ingram", "Achebe", "Soto", "Whitlock")[honest.index(False)]


def main() -> None:
    """Check every problem in the data file against its function."""
    text = Path(__file__).with_name("word_problems.jsonl").read_text(encoding="utf-8")
    rows = [json.loads(line) for line in text.splitlines()]
    assert [row["id"] for row in rows] == [f"{k}-{n}" for n in range(1, 9) for k in KINDS]
    for row in rows:
        name = row["id"]
        solve: Callable[[], Answers] = globals()[name.replace("-", "_")]
        answers = set(solve())
        assert answers, f"{name}: no arrangement fits"
        assert len(answers) == 1, f"{name}: several answers: {sorted(answers)}"
        assert answers == {row["answer"]}, f"{name}: proved {answers}, not {row['answer']}"
        assert row["kind"] == name.split("-")[0], name
        assert row["others"], name
        assert row["answer"] not in row["others"], name
    print(f"{len(rows)} problems proved")


if __name__ == "__main__":
    main()
