"""Students' text looks as they meant it to, and can do nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.notebooks.cells import with_pictures
from course_utils.pages.markup import MAX_PARSED, markdown
from tests.pages.reading import SCRIPTS, is_inert, parsed, words


def shown(text):
    return parsed(markdown(text))


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"So $ \hat y $ is low", ["y^"]),
        ("$ y = a + bx $, $x $ and $ R^2$", ["y=a+bx", "x", "R2"]),
        ("$2x$ or $5$, $a_1 * b_1 * c$ or $b log(x)$", ["2x", "5", "a1*b1*c", "blog(x)"]),
        (r"about $\pm$3", ["±"]),
        ("$a +\nb$", ["a+b"]),
        (r"\\(a\\) and \\[b\\]", ["a", "b"]),
        (r"$95% \text{ if a<b, \$4}$", ["95% if a<b, $4"]),
        ("\\begin{equation}\na = b \\label{one}\n\\end{equation}", ["a=b"]),
        (r"It is $4M, $5, so $\sigma$ is $106M", ["σ"]),
        (r"Off by $106M \begin{equation}a\end{equation} $$b$$", ["a", "b"]),
        (r"Off by $106 million, or 5\%, in $x$", ["x"]),
        (r"\$4 and $x$", ["x"]),
    ],
)
def test_maths_is_drawn(text, formulas):
    assert [words(formula) for formula in shown(text)("math")] == formulas


@pytest.mark.parametrize(
    "text",
    [
        r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$",
        "\\begin{align}\na &= b \\\\\n&= c\n\\end{align}",
        r"\begin{equation}\begin{split} a &= b \\ &= c \end{split}\end{equation}",
        r"\begin{eqnarray} a &=& b \nonumber \\ &=& c \end{eqnarray}",
        r"\begin{gather*} a = b \\ = c \end{gather*}",
        r"$$a = b \\ = c$$",
    ],
)
def test_maths_of_several_lines_keeps_them(text):
    assert [row.text for row in shown(text)("mtr")] == ["a=b", "=c"]


@pytest.mark.parametrize(
    "text",
    [
        "The bias is $4 million and the RMSE is $106 million.",
        "$4 million … $106 million",
        "From $128,000-$190,000, or $4/$5",
        "Bias $-4M, but y_hat is off by $-106M",
        "It is $ 4 million, not $ 106 million",
        "Between 4$ and 106$, or 4$-5$",
        "Bias is in M$, and the variance in M$^2",
        "It is a<b and c>d, p < 0.05, or <class 'float'>",
        "<my answer>",
        "<script>alert(1)</script>",
        "QZ0ZQ",
    ],
)
def test_money_and_what_only_looks_like_markup_stay_as_typed(text):
    assert words(shown(text)) == text


@pytest.mark.parametrize("code", ["`{}`", "```r\n{}\n```", "~~~\n{}\n~~~", "    {}", "``{}``"])
def test_code_stays_as_typed(code):
    assert words(shown(code.format("df$x<df$y")).code) == "df$x<df$y"


def test_harmless_tags_work_and_cannot_break_the_page():
    html = markdown("R<sup>2</sup><BR>b<sub>1</sub> <font color=red>up</font></div><b>on")
    assert html.startswith("<p>R<sup>2</sup><br>b<sub>1</sub> <font>up</font><b>on</b></p>")
    assert html.count("<b>") == html.count("</b>")


def test_a_table_may_be_ragged_and_hold_maths_and_money():
    table = shown("See:\n| a | b | c |\n|--:|---|---|\n| $|x|$ | $4 | $ 5 |\n| 1 |").table
    assert [words(cell) for cell in table("td")] == ["|x|", "$4", "$ 5", "1", "", ""]
    assert table["class"] == ["typed"]


def test_a_pasted_picture_is_shown_and_any_other_is_named():
    text = "![](attachment:a.png) <img src='attachment:b.png' width=9> ![](plot.png)"
    html = shown(with_pictures(text, {f"{n}.png": {"image/png": "A" * 10**5} for n in "ab"}))
    assert [len(picture["src"]) > 10**5 for picture in html("img")] == [True, True]
    assert "not in the notebook: plot.png" in html.text


def test_what_cannot_be_read_is_shown_as_typed():
    assert words(shown(r"$\left( x^$")) == r"$\left( x^$"
    assert shown("<b>" * MAX_PARSED).text == "<b>" * MAX_PARSED


@pytest.mark.parametrize("script", SCRIPTS)
def test_markdown_is_inert(script):
    assert is_inert(shown(script))


@given(st.lists(st.sampled_from([*SCRIPTS, *"$`<>\"'\n\\{}", "<math>", "<!--", "\n\n"])))
def test_any_mixture_is_inert(parts):
    assert is_inert(shown("".join(parts)))
