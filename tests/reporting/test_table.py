import csv
import io
import subprocess

import pytest
from programs import require

from lorelab.reporting.latex import as_latex
from lorelab.reporting.plain_forms import as_csv, as_markdown
from lorelab.reporting.published import Published
from lorelab.reporting.table import Row, Scores, Table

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
    texts = [row[1] for row in TABLE.sheets()[0].rows]
    assert texts == ["3.0 ± 2.6", "1.25 (1 of 3 seeds)", "missing"]


def test_a_cell_without_a_run_is_a_dash_unless_its_row_or_column_has_none():
    one, empty = Scores((1.0,), 1), [None] * 3
    rows = [Row(["x"], [one, None, None]), Row(["y"], [None, one, None]), Row(["z"], empty)]
    [sheet] = Table("", ["Name"], ["a", "b", "c"], rows).sheets()
    assert sheet.rows == [["x", "1.0", "–"], ["y", "–", "1.0"]]


def test_text_stays_text_in_every_form():
    rows = list(csv.reader(io.StringIO(as_csv(TABLE))))
    assert [row[0] for row in rows] == ["Name", "'=a|b & <i>", "007", "NA", "null"]
    assert rows[1][1:] == ["3.0", str(7**0.5), "3"]
    assert r"| =a\|b \& \<i\> |" in as_markdown(TABLE)
    assert r"=a$|$b \& \ensuremath{<}i\ensuremath{>} & 3.0 \ensuremath{\pm} 2.6 \\" in as_latex(
        TABLE
    )


def test_the_difference_is_ours_minus_theirs_and_bounds_have_none():
    theirs = Published("4.2", "0.95", "", "A paper")
    assert Scores((3.0, 4.0), 2, published=theirs).beside() == "4.2 ± 0.95 (-0.7)"
    assert Scores((3.0,), 1, bound="≥", published=theirs).beside() == "4.2 ± 0.95"


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_with_booktabs_alone_in_any_script(tmp_path, engine):
    require(engine, "pdftotext")
    plain = ["[1] * \\input{x} $ # % & ~ ^ _ -- '' <|>", '"Straße" `a` ¿é?']
    scripts = ["Привет", "ሰላም", "ŋma ɔɛ", "कमल", "مرحبا"]
    latin = "".join(map(chr, range(0xA1, 0x250)))
    texts = [*plain, *scripts, " ".join(latin), "😀 \x07 中文"]
    rows = [Row([text], [Scores((1.0,), 2)]) for text in texts]
    (tmp_path / "table.tex").write_text(as_latex(Table("Всё 100%", ["[a]"], ["b, c"], rows)))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "main.tex").write_text(start + r"\input{table}\input{table}\end{document}")
    for command in ([engine, "-halt-on-error", "main"], ["pdftotext", "main.pdf"]):
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert ended.returncode == 0, ended.stdout
    shown = (tmp_path / "main.txt").read_text()
    assert "input{x}" in shown
    if engine == "xelatex":
        assert all(text in shown for text in scripts[:4])
    else:
        assert "[needs Noto Sans Devanagari]" in shown
