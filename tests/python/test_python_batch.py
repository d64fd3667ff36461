"""`reckon.batch` on lists and data frames."""

import pandas
import polars
import pytest
from support.package import package

ASK = {"question": "What is it about?", "choices": ["billing, late", "bug 😀"], "progress": False}


@pytest.fixture
def opened(engine):
    return engine(
        lambda request: (
            "billing, late" if "invoice" in request.messages[-1]["content"] else "bug 😀"
        )
    )


def test_a_list_gives_a_list_of_dicts(opened):
    marker = object()
    rows = opened.batch("ask", iter([{"text": "invoice", "own": marker}, "crash", {}]), **ASK)
    assert [row["answer"] for row in rows] == ["billing, late", "bug 😀", None]
    assert rows[0]["own"] is marker and rows[1]["input"] == "crash" and rows[2]["status"] == "error"


def test_a_pandas_frame_keeps_its_index_and_types(opened):
    columns = {"text": ["invoice", None], "status": pandas.array([1, None]), 7: pandas.Timestamp(0)}
    frame = pandas.DataFrame(columns, index=["b", "b"])
    answered = opened.batch("ask", frame, input_column="text", **ASK)
    assert answered[list(columns)].equals(frame) and len(frame.columns) == 3
    assert list(answered["reckon_status"]) == ["unverified", "error"]
    assert answered["agreement"].dtype == float and answered["answer"].iloc[0] == "billing, late"


def test_a_polars_frame_gets_a_column_for_each_property(engine):
    schema = {"properties": {"count": {"type": "integer"}, "tags": {"type": "array"}}}
    frame = polars.DataFrame({"question": ["a", "b"]})
    opened = engine(lambda request: '{"count": 2, "tags": ["x"]}')
    answered = opened.batch("ask", frame.lazy(), schema=schema, progress=False)
    assert answered["count"].to_list() == [2, 2] and answered["tags"].to_list() == [["x"], ["x"]]
    assert answered["agreement"].dtype == polars.Float64


@pytest.mark.slow  # a sanitizer's library cannot be loaded into Python
def test_the_function_opens_an_engine_and_reads_a_path(reckon):
    path = reckon.write("in.csv", "id,text\n1,x\n")
    rows = package.batch(
        "ask", path, model=lambda request: "bug 😀", no_store=True, config="none", **ASK
    )
    assert [(row["id"], row["answer"], row["agreement"]) for row in rows] == [("1", "bug 😀", 1)]
