"""Tables as LaTeX that needs only booktabs. Users' text stays text, in any script."""

import re
import unicodedata
from itertools import groupby

from fontTools.unicodedata import script, script_horizontal_direction, script_name
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from lorelab.reporting.table import Sheet, Table

SIGNS = "±×≥≤–—"
# LaTeX's default font lacks the first two, and a row's end would take the others as its options.
OWN_RULES = {
    "|": "$|$",
    '"': r"\texttt{\char34}",
    "[": "{[}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
}
ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(c): text for c, text in OWN_RULES.items()}),
        "defaults",
    ],
    replacement_latex_protection="braces-after-macro",
)
# What every engine can set without further packages.
PLAIN_SIGNS = "ßæÆøØœŒłŁ¿¡‘’“”…°€£§"
PLAIN_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c"
NOTO = {
    **dict.fromkeys(["Latn", "Cyrl", "Grek"], "Noto Serif"),
    **dict.fromkeys(["Hani", "Hira", "Kana", "Hang"], "Noto Sans CJK SC"),
    "Nkoo": "Noto Sans NKo",
}
IN_SCRIPT = r"""% Needs XeLaTeX and the Noto fonts, or your own \inscript{font}{L or R}{text}.
\providecommand{\inscript}[3]{{\let\scriptfont\nullfont
  \ifdefined\XeTeXversion\suppressfontnotfounderror=1 \font\scriptfont="#1" at 0.9em \fi
  \ifx\scriptfont\nullfont\PackageWarning{lorelab}{Text needs XeLaTeX and #1}{[}needs #1]\else
  \global\TeXXeTstate=1 \leavevmode\scriptfont
  \csname begin#2\endcsname#3\csname end#2\endcsname\fi}}
"""
# The most characters in a row at each size, on a line of 16 cm.
SIZES = {98: r"\small", 106: r"\footnotesize", 118: r"\scriptsize"}
LONGEST_LABEL = 45


def as_latex(table: Table) -> str:
    body = "\n".join(map(latex_sheet, table.sheets()))
    return "% Needs \\usepackage{booktabs}.\n" + IN_SCRIPT * ("\\inscript" in body) + body


def latex_sheet(sheet: Sheet) -> str:
    headers = sheet.headers[: sheet.labels]
    headers += [text.replace(", ", "\n") for text in sheet.headers[sheet.labels :]]
    rows = sheet.rows
    if line_length(headers, rows) > max(SIZES):
        rows = [
            row[: sheet.labels] + [text.replace(" (", "\n(") for text in row[sheet.labels :]]
            for row in rows
        ]
    length = line_length(headers, rows)
    size = next((size for most, size in SIZES.items() if length <= most), SIZES[max(SIZES)])
    widths = column_widths(headers, rows)[: sheet.labels]
    columns = "".join(r"p{0.6\linewidth}" if width > LONGEST_LABEL else "l" for width in widths)
    columns += "r" * (len(headers) - sheet.labels)

    def line(texts: list[str], place: str) -> str:
        sides = ("l" if i < sheet.labels else "r" for i in range(len(texts)))
        return " & ".join(map(stacked, texts, sides, place * len(texts))) + r" \\"

    lines = [r"\begin{table}", rf"\centering{size}\setlength{{\tabcolsep}}{{4pt}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(headers, "b")]
    for _, group in groupby(rows, key=lambda row: sheet.grouped and row[0]):
        first, *others = group
        lines += [r"\midrule", line(first, "t")]
        lines += [line(["", *row[1:]] if sheet.grouped else row, "t") for row in others]
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption[]{{{caption_text(sheet.caption)}}}"]
    return "\n".join([*lines, r"\end{table}"]) + "\n"


def column_widths(headers: list[str], rows: list[list[str]]) -> list[int]:
    columns = zip(headers, *rows, strict=True)
    return [max(len(line) for text in column for line in text.split("\n")) for column in columns]


def line_length(headers: list[str], rows: list[list[str]]) -> int:
    return sum(2 + min(width, LONGEST_LABEL) for width in column_widths(headers, rows))


def stacked(text: str, side: str, place: str) -> str:
    if "\n" not in text:
        return latex_text(text)
    body = r"\\".join(map(latex_text, text.split("\n")))
    return rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def caption_text(caption: str) -> str:
    """Escape a caption, and let lines break inside a sacreBLEU signature."""
    return (
        latex_text(caption).replace("$|$", r"$|$\allowbreak{}").replace(r"\insc", r"\protect\insc")
    )


def latex_text(text: str) -> str:
    """Escape text, and set each script in its font. Words of one script stay together, so that
    right-to-left text keeps its order."""
    parts = []
    printable = "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)
    for code, group in groupby(printable.split(), key=script_of):
        escaped = latex_escaped(" ".join(group))
        if code:
            font = NOTO.get(code) or f"Noto Sans {script_name(code)}"
            direction = "R" if script_horizontal_direction(code, "LTR") == "RTL" else "L"
            escaped = rf"\inscript{{{font}}}{{{direction}}}{{{escaped}}}"
        parts.append(escaped)
    return " ".join(parts)


def latex_escaped(text: str) -> str:
    """Escape ASCII and a few signs. Other letters stay, for the font of their script."""
    escaped = re.sub(f"[ -~{SIGNS}]+", lambda run: ENCODER.unicode_to_latex(run[0]), text)
    # Empty groups keep `--` and `''` from becoming other signs.
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def script_of(word: str) -> str:
    """Return the code of a word's script, or nothing if it needs no font of its own."""
    scripts = [script(character) for character in word if not is_plain(character)]
    # Marks and symbols have no script.
    return next((code for code in scripts if code[0] != "Z"), "Latn") if scripts else ""


def is_plain(character: str) -> bool:
    if character in SIGNS + PLAIN_SIGNS + "çÇ":
        return True
    base, *marks = list(unicodedata.normalize("NFD", character))
    accented = character < "\u0180" and all(mark in PLAIN_ACCENTS for mark in marks)
    return base.isascii() and accented
