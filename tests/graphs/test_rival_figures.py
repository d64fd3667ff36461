"""`find` gives no single figure where several records fit the question alike."""

import pytest
from support.documents import document

INVOICES = {
    f"{number}.txt": f"Invoice {number}\r\nTo: {firm} Ltd\r\nDate: 2026-{month}-14\r\n\r\n"
    f"Thank you. Amount due: {amount:>9}\r\n"
    for number, firm, month, amount in [
        (101, "Acme", "03", "$1,200.00"),
        (102, "Birch", "03", "$75.00"),
        (103, "Acme", "04", "$310.50"),
        (104, "Acme", "05", "$1,200.00"),
        (105, "Acme", "06", "$9.00"),
    ]
}
LEDGER = "Acme, order 1: 500 due.\nBirch, order 2: 70 due.\nAcme, order 3: 25 due.\n"
MANUAL = "Timeout\nHow long to wait.\nThe default is 30.\n\nRetries\nThe default is 5.\n"
LOG = "2026-03-09: it was 24 degrees.\n2026-09-03: it was 19 degrees.\n"
PRICES = "Bolts 1-99: 5\nBolts 100-499: 4\nBolts 500-999: 3\n"


@pytest.fixture(params=["", ",top=all"])
def find(reckon, serve, request):
    def run(files, question, quote, answer):
        for name, content in (files | {"other.txt": document(20_000, [])}).items():
            reckon.write(f"texts/{name}", content)
        said = {True: f"Quote: {quote}\nAnswer: {answer}", False: "Quote: none\nAnswer: none"}
        server = serve(lambda asked: said[quote in asked.prompt])
        words = ["-s", f"got:graph=find{request.param}", "--json", *server.flags]
        return reckon("solve", "ask", question, "--field", "document=@texts", *words)

    return run


@pytest.mark.parametrize(
    ("files", "question", "quote", "answer", "figures"),
    [
        (INVOICES, "How much does Acme owe?", "$310.50", "310.5", "1,200 310 1,200 9.00"),
        (INVOICES, "When was Acme's invoice?", "2026-04-14", "2026-04-14", "-03 -04 -05 -06"),
        ({"a.txt": LEDGER}, "How much does Acme owe?", "order 3: 25 due", "$25", "500 25"),
    ],
)
def test_one_of_several_figures_is_no_answer(find, files, question, quote, answer, figures):
    result = find(files, question, quote, answer)
    assert (result.code, result["answer"], result["not_found"]) == (1, None, False)
    assert "ask for their total" in result["notes"][0]
    for figure, source in zip(figures.split(), result["sources"], strict=True):
        assert figure in source["text"]


@pytest.mark.parametrize(
    ("files", "question", "quote", "answer"),
    [
        (INVOICES, "How much does Birch owe?", "$75.00", "$75"),
        (INVOICES, "How much is Acme's invoice 103?", "$310.50", "$310.50"),
        (INVOICES, "How much is Acme's invoice of April?", "$310.50", "$310.50"),
        ({"a.txt": LEDGER}, "How much does Birch owe?", "order 2: 70 due", "70"),
        ({"a.txt": MANUAL}, "What is the default timeout?", "The default is 30.", "30"),
        ({"a.txt": LOG}, "How many degrees on 2026-03-09?", "it was 24 degrees", "24"),
        ({"a.txt": PRICES}, "What do bolts cost if I buy 250?", "Bolts 100-499: 4", "4"),
        (dict.fromkeys(["a.txt", "b.txt"], "The fee is $5."), "What is the fee?", "fee is $5", "5"),
    ],
)
def test_a_figure_that_the_question_picks_out_stands(find, files, question, quote, answer):
    result = find(files, question, quote, answer)
    assert (result.code, result["answer"]) == (0, answer)
