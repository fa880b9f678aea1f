import csv
import io

from lorelab.report.table import Row, Scores, Table

TABLE = Table(
    "100% of a_b",
    ["Name"],
    ["test"],
    [
        Row(["=a|b & <i>"], [Scores((1.0, 2.0, 6.0), 3)]),
        Row(["007"], [Scores((1.25,), 3, ".2f")]),
        Row(["NA"], [Scores((), 3)]),
        Row(["null"], [None]),
    ],
)


def test_cells_give_the_sample_deviation_and_say_what_is_missing():
    texts = [row.texts()[1] for row in TABLE.rows]
    assert texts == ["3.0 ± 2.6", "1.25 (1 of 3 seeds)", "missing", "–"]


def test_text_stays_text_in_every_form():
    rows = list(csv.reader(io.StringIO(TABLE.csv())))
    assert [row[0] for row in rows] == ["Name", "'=a|b & <i>", "007", "NA", "null"]
    assert rows[1][1:] == ["3.0", str(7**0.5), "3"]
    assert r"| =a\|b \& \<i\> |" in TABLE.markdown()
    assert r"=a\textbar{}b \& \textless{}i\textgreater{} & 3.0 $\pm$ 2.6 \\" in TABLE.latex()
    assert r"\caption{100\% of a\_b}" in TABLE.latex()
