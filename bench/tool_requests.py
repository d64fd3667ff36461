"""Prints requests that need a tool call, with the right call, as rows for `reckon eval chat`.

A model wrote and labelled them. Usage: tool_requests.py [tuning]
"""

import json
import sys
from typing import Any

Parameter = str | list[str]
Call = tuple[Any, ...]


def tool(name: str, description: str, **parameters: Parameter) -> dict[str, Any]:
    """A parameter is its type, or a list of the values that it may have."""
    properties = {
        key: {"type": kind} if isinstance(kind, str) else {"type": "string", "enum": kind}
        for key, kind in parameters.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


ROOMS = ["kitchen", "bedroom", "garage", "study"]
HOME = [
    tool("set_light", "Switch a room's light", room=ROOMS, on="boolean"),
    tool("set_heating", "Set a room's temperature", room=ROOMS, celsius="integer"),
    tool("start_timer", "Start a timer", seconds="integer"),
]
SHOP = [
    tool("track_order", "Where an order is", order_id="integer"),
    tool("refund", "Refund an order", order_id="integer", reason=["damaged", "late", "wrong_item"]),
    tool("add_to_cart", "Put a product in the cart", sku="string", quantity="integer"),
]
TRAVEL = [
    tool(
        "find_flights",
        "Search flights. The date is YYYY-MM-DD",
        origin="string",
        destination="string",
        date="string",
    ),
    tool("book_hotel", "Book a hotel", city="string", nights="integer", guests="integer"),
    tool(
        "convert",
        "Convert money between ISO currency codes",
        amount="number",
        source="string",
        target="string",
    ),
]
OPERATIONS = [
    tool("restart", "Restart a service", service="string", stage=["test", "production"]),
    tool("scale", "Set a service's number of replicas", service="string", replicas="integer"),
    tool(
        "read_log",
        "Read a service's log",
        service="string",
        level=["info", "warning", "error"],
        minutes="integer",
    ),
]
TICKETS = [
    tool(
        "assign", "Give a ticket to a team", ticket="integer", team=["billing", "network", "design"]
    ),
    tool(
        "set_priority",
        "Set a ticket's priority",
        ticket="integer",
        priority=["low", "normal", "high"],
    ),
    tool("close_tickets", "Close tickets", tickets="array"),
]
MUSIC = [
    tool("play", "Play a kind of music", genre=["jazz", "rock", "folk"], shuffle="boolean"),
    tool("set_volume", "Set the volume, from 0 to 100", level="integer"),
]

# A request, and then the function and its arguments in order.
OFFICE = [
    tool("reserve", "Reserve a room", room=["atlas", "comet", "fjord"], minutes="integer"),
    tool("print_file", "Print a file", path="string", copies="integer", colour="boolean"),
    tool("set_away", "Mark the user as away", days="integer"),
]
FILES = [
    tool(
        "read_lines", "Read lines, counted from 1", path="string", first="integer", last="integer"
    ),
    tool("move", "Move or rename a file", source="string", target="string"),
    tool("delete", "Delete a file or folder", path="string", recursive="boolean"),
]
REQUESTS: list[tuple[list[dict[str, Any]], list[tuple[str, Call]]]] = [
    (
        HOME,
        [
            ("Turn on the kitchen light.", ("set_light", "kitchen", True)),
            ("Lights out in the garage, please.", ("set_light", "garage", False)),
            ("I can't see a thing in the study.", ("set_light", "study", True)),
            ("Make it 19 degrees in the bedroom.", ("set_heating", "bedroom", 19)),
            ("The study is at 18. Raise it by three degrees.", ("set_heating", "study", 21)),
            ("Heat the room where I cook to twenty-two.", ("set_heating", "kitchen", 22)),
            ("Set a timer for 45 seconds.", ("start_timer", 45)),
            ("The eggs need five minutes. Time them.", ("start_timer", 300)),
            ("Wake me in half an hour.", ("start_timer", 1800)),
            (
                "Leave the heating alone, just switch the bedroom light off.",
                ("set_light", "bedroom", False),
            ),
        ],
    ),
    (
        SHOP,
        [
            ("Where is order 5521?", ("track_order", 5521)),
            ("Has #880 shipped yet?", ("track_order", 880)),
            ("I got order 41, but 42 has not come. Can you look?", ("track_order", 42)),
            ("Order 7310 arrived in pieces. I want my money back.", ("refund", 7310, "damaged")),
            ("Refund 664: it came a week after the birthday.", ("refund", 664, "late")),
            (
                "I ordered boots in order 902 and got a hat. Refund it.",
                ("refund", 902, "wrong_item"),
            ),
            ("Add 3 of MUG-11 to my cart.", ("add_to_cart", "MUG-11", 3)),
            ("I'll take a dozen of PEN-2.", ("add_to_cart", "PEN-2", 12)),
            ("One LAMP-7, please.", ("add_to_cart", "LAMP-7", 1)),
            (
                "I need CUP-5 for each of my four guests and one for me.",
                ("add_to_cart", "CUP-5", 5),
            ),
        ],
    ),
    (
        TRAVEL,
        [
            (
                "Flights from Oslo to Rome on 2027-03-14?",
                ("find_flights", "Oslo", "Rome", "2027-03-14"),
            ),
            (
                "I must get to Lima from Quito on 5 June 2027.",
                ("find_flights", "Quito", "Lima", "2027-06-05"),
            ),
            (
                "Fly me from Cairo to Paris on New Year's Eve 2027.",
                ("find_flights", "Cairo", "Paris", "2027-12-31"),
            ),
            ("Book a hotel in Porto for 2 people, 4 nights.", ("book_hotel", "Porto", 4, 2)),
            ("I need a room in Kyoto for a week, just for me.", ("book_hotel", "Kyoto", 7, 1)),
            (
                "My partner and I stay in Ghent from Friday to Sunday. Book it.",
                ("book_hotel", "Ghent", 2, 2),
            ),
            ("Convert 250 USD to EUR.", ("convert", 250, "USD", "EUR")),
            ("How many yen do I get for 80 euros?", ("convert", 80, "EUR", "JPY")),
            ("What is 19.5 Swiss francs in British pounds?", ("convert", 19.5, "CHF", "GBP")),
            (
                "A fare is two thousand yen. What is that in US dollars?",
                ("convert", 2000, "JPY", "USD"),
            ),
        ],
    ),
    (
        OPERATIONS,
        [
            ("Restart api in production.", ("restart", "api", "production")),
            ("Bounce the test copy of mailer.", ("restart", "mailer", "test")),
            (
                "The live auth service hangs. Turn it off and on again.",
                ("restart", "auth", "production"),
            ),
            ("Scale search to 6 replicas.", ("scale", "search", 6)),
            ("cache runs 4 replicas. Double that.", ("scale", "cache", 8)),
            ("Scale worker down to nothing.", ("scale", "worker", 0)),
            ("Show the errors of api for the last 15 minutes.", ("read_log", "api", "error", 15)),
            ("Any warnings from cache in the past hour?", ("read_log", "cache", "warning", 60)),
            ("Give me two hours of info lines from search.", ("read_log", "search", "info", 120)),
            (
                "Don't restart mailer. Just read its errors of the last 5 minutes.",
                ("read_log", "mailer", "error", 5),
            ),
        ],
    ),
    (
        TICKETS,
        [
            ("Assign ticket 12 to the network team.", ("assign", 12, "network")),
            (
                "Ticket 308 is about a double charge. Send it to the right team.",
                ("assign", 308, "billing"),
            ),
            ("The logo is blurry, says ticket 77. Pass it on.", ("assign", 77, "design")),
            ("Move ticket 5 from billing to design.", ("assign", 5, "design")),
            ("Set ticket 91 to high priority.", ("set_priority", 91, "high")),
            ("Ticket 230 can wait for months.", ("set_priority", 230, "low")),
            ("Ticket 18 is urgent now.", ("set_priority", 18, "high")),
            ("Close ticket 44.", ("close_tickets", [44])),
            ("Tickets 3, 9 and 27 are done.", ("close_tickets", [3, 9, 27])),
            ("Close tickets 101 to 104.", ("close_tickets", [101, 102, 103, 104])),
        ],
    ),
]

TUNING: list[tuple[list[dict[str, Any]], list[tuple[str, Call]]]] = [
    (
        MUSIC,
        [
            ("Play some jazz, shuffled.", ("play", "jazz", True)),
            ("Folk, in album order.", ("play", "folk", False)),
            ("Volume to 40.", ("set_volume", 40)),
            ("Silence, please.", ("set_volume", 0)),
        ],
    ),
    (
        OFFICE,
        [
            ("Get me the Fjord room for an hour and a half.", ("reserve", "fjord", 90)),
            ("I need Atlas, not Fjord, for a quarter of an hour.", ("reserve", "atlas", 15)),
            ("Hold Comet from nine until eleven.", ("reserve", "comet", 120)),
            ("Comet, 45 minutes.", ("reserve", "comet", 45)),
            ("Print plan.pdf, a dozen copies, in colour.", ("print_file", "plan.pdf", 12, True)),
            ("Ann, Bo and I each need notes.txt, in grey.", ("print_file", "notes.txt", 3, False)),
            ("One black and white copy of map.png.", ("print_file", "map.png", 1, False)),
            ("Two colour prints of a.jpg for each of 4 desks.", ("print_file", "a.jpg", 8, True)),
            ("Put me down as away for a fortnight.", ("set_away", 14)),
            ("I am off today and tomorrow.", ("set_away", 2)),
        ],
    ),
    (
        FILES,
        [
            ("Show lines 10 to 30 of main.c.", ("read_lines", "main.c", 10, 30)),
            ("Show the first 25 lines of app.py.", ("read_lines", "app.py", 1, 25)),
            ("Line 80 of db.go, with 5 lines on each side.", ("read_lines", "db.go", 75, 85)),
            ("Just line 7 of run.sh.", ("read_lines", "run.sh", 7, 7)),
            ("Rename old.txt to new.txt.", ("move", "old.txt", "new.txt")),
            ("b.md should be the name of what is now a.md.", ("move", "a.md", "b.md")),
            ("Undo my renaming of x.c to y.c.", ("move", "y.c", "x.c")),
            ("Give data.txt the ending csv.", ("move", "data.txt", "data.csv")),
            ("Get rid of build and all that is in it.", ("delete", "build", True)),
            ("Remove tmp, but only if it is empty.", ("delete", "tmp", False)),
        ],
    ),
]


def main() -> None:
    for tools, requests in TUNING if sys.argv[1:] else REQUESTS:
        names = {it["function"]["name"]: it["function"]["parameters"]["required"] for it in tools}
        for text, (name, *values) in requests:
            call = {"name": name, "arguments": dict(zip(names[name], values, strict=True))}
            messages = [{"role": "user", "content": text}]
            print(json.dumps({"messages": messages, "tools": tools, "reply": [call]}))


if __name__ == "__main__":
    main()
