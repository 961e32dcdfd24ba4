"""Slips in an expression: what to say of each, and the edits that would undo it.

To add one, add a row. `patterns.py` explains the capital letters. A message is shown only if its
edit makes the function right, and it names the kind of slip but not the edit.
"""

Slips = dict[str, list[str]]

BRACKETS = (
    "Brackets are missing or misplaced here, so the steps happen in the wrong order. "
    "Python does `**` first, then `*` and `/`, then `+` and `-`."
)
BORROWED = (
    "`{}` comes from elsewhere in the notebook, so it stays the same whatever your function is "
    "given. Work from the function's own parameters."
)
NO_ONES = "The intercept is left out here: these predictors have no column of ones."
OFF_BY_ONE = "This is off by one. Check the count, or where it starts and stops."
AXIS = "This works along the wrong axis. Is it meant for each column, each row or everything?"
DDOF = "This divides by the wrong count, n or n − 1. NumPy and pandas differ in which they use."
TYPED_SIZE = "This size is typed in, so it suits only some inputs. Take it from the input."

# Nobody writes these on purpose.
TELLTALE: Slips = {
    BRACKETS: [
        "A / 1 - B -> A / (1 - B)",
        "A / 1 + B -> A / (1 + B)",
        "A * 1 - B -> A * (1 - B)",
        "A ** 1 / B -> A ** (1 / B)",
        "A / K * B -> A / (K * B)",
    ],
}

# Other edits can make up for these by chance, and would then point at the wrong place.
SIMPLEST: Slips = {
    OFF_BY_ONE: ["A + 1 -> A", "A - 1 -> A", "A > 1 -> A > 0", "A.shape[K] -> A.shape[K] - 1"],
    "`add_constant` takes a 1-D array for a column, and this one is a single row.": [
        "F.add_constant(A) -> _np.append(1, A)",
    ],
    "The absolute value throws away signs that are needed.": [
        "abs(A) -> A",
        "F.abs(A) -> A",
    ],
    "This array takes on the type of the other, integers, and so cuts off every fraction.": [
        f"F.{name}_like(A) -> _np.zeros(_np.shape(A))" for name in ("zeros", "empty")
    ],
}

LIKELY: Slips = {
    "The conditions are joined wrongly. Must both hold, or is one enough?": [
        "A & B -> A | B",
        "A | B -> A & B",
        "A and B -> A or B",
        "A or B -> A and B",
    ],
    "This condition is the wrong way round.": [
        *(f"A {sign} B -> B {sign} A" for sign in ("<", "<=", ">", ">=")),
        "A == B -> A != B",
        "A != B -> A == B",
        "~A -> A",
    ],
    "This comparison is wrong where the two sides are equal. Read the docstring again.": [
        "A < B -> A <= B",
        "A <= B -> A < B",
        "A > B -> A >= B",
        "A >= B -> A > B",
    ],
    "This counts the wrong thing. Is it the rows or the columns that you need?": [
        "len(A) -> A.shape[1]",
        "A.shape[K] -> A.shape[1 - K]",
        "A.size -> len(A)",
        "A.shape -> len(A)",
    ],
    # Before brackets, since moving one can cancel a term: `len(y) - 2` to `len(y - 2)`.
    "This has a term or a factor that does not belong in the formula.": [
        *(f"A {sign} B -> A" for sign in "+-*/"),
        *(f"A {sign} B -> B" for sign in "+-*"),
    ],
    BRACKETS: [
        *(f"A {a} B {b} C -> A {a} (B {b} C)" for a in "*/-" for b in "+-"),
        *(f"A {a} B {b} C -> (A {a} B) {b} C" for a in "+-" for b in ("*", "/", "**")),
        *(f"A {a} (B {b} C) -> A {a} B {b} C" for a in "*/-" for b in "+-"),
        *(f"(A {a} B) {b} C -> A {a} B {b} C" for a in "+-" for b in "*/"),
        "A / B * C -> A / (B * C)",
        "A / B / C -> A / (B / C)",
        "A / B - C - D -> A / (B - C - D)",
        "A - B / C - D -> (A - B) / (C - D)",
        "A * B - C / D - E - F -> A * (B - C) / (D - E - F)",
        "A * B - C / D -> A * (B - C) / D",
        "A - B * C - 1 / D - E - F -> A - B * (C - 1) / (D - E - F)",
        "A * B / C - D - E -> A * B / (C - D - E)",
    ],
    "A power or root is taken at the wrong stage. Should it apply to each part, or the whole?": [
        *(f"A {sign} B ** C -> (A {sign} B) ** C" for sign in "*/"),
        *(f"(A {sign} B) ** C -> A {sign} B ** C" for sign in "*/"),
        "F(A) ** B -> F(A ** B)",
        "F(A ** B) -> F(A) ** B",
        "A.M() ** B -> (A ** B).M()",
        "(A ** B).M() -> A.M() ** B",
        "A ** K - B ** C -> (A - B) ** C",
        "A ** K / B -> (A / B) ** K",
    ],
    "These two steps are in the wrong order. Which should be done first?": [
        "F(E(A)) -> E(F(A))",
        "F(A.M()) -> F(A).M()",
        "F(A).M() -> F(A.M())",
    ],
    "A bracket closes in the wrong place, so the call covers too much or too little.": [
        *(f"F(A {sign} B) -> F(A) {sign} B" for sign in "+-*/><"),
        *(f"F(A) {sign} B -> F(A {sign} B)" for sign in "+-*/"),
        "A * F(B) -> F(A * B)",
        "A.M() > B -> (A > B).M()",
    ],
    "This multiplies where the formula has a power.": ["A * K -> A ** K", "A * N -> A ** N"],
    "`+` adds arrays entry by entry. It does not join them.": ["[A] + B -> _np.r_[A, B]"],
    "`//` throws away the fraction. Is that the division that you want?": ["A // B -> A / B"],
    "Matrix multiplication and multiplying entry by entry are mixed up here.": [
        "A * B -> A @ B",
        "A @ B -> A * B",
    ],
    "This works entry by entry, which is not the inverse of a matrix.": [
        "1 / A -> _np.linalg.inv(A)",
        "A ** -1 -> _np.linalg.inv(A)",
        "A / B -> _np.linalg.solve(B, A)",
    ],
    "A subtraction here is the wrong way round.": ["A - B -> B - A"],
    "This fraction is upside down.": ["A / B -> B / A", "A * B / C -> A * C / B"],
    "These two are in the wrong order.": [
        "A @ B -> B @ A",
        "(A, B) -> (B, A)",
        "[A, B] -> [B, A]",
    ],
    "A sign is wrong here: check each plus and minus against the formula.": [
        "A + B -> A - B",
        "A - B -> A + B",
        "-A -> A",
    ],
    "This is the wrong operation. Compare it with the formula.": [
        "A * B -> A / B",
        "A / B -> A * B",
    ],
    "These values need to be measured from their mean.": [
        f"N {sign} B -> (N - N.mean(axis=0)) {sign} B" for sign in ("**", "*", "/")
    ],
    "This raises the wrong base. Which one undoes a natural log?": ["K ** A -> _np.exp(A)"],
    "This power is not the one in the formula.": [f"A ** K -> A ** {k}" for k in (1, 2, 3, 0.5)],
    "These square brackets wrap the values in a list, which adds a dimension.": ["[A] -> A"],
    "This cuts the value off at a limit, which the formula does not.": [
        "max(K, A) -> A",
        "max(A, K) -> A",
        "F.maximum(A, B) -> A",
    ],
    "This picks the wrong entry. Positions start at 0, and -1 is the last.": [
        "A[-1] -> A[0]",
        "A[0] -> A[-1]",
        "A[K] -> A[K - 1]",
        "A[K] -> A[K + 1]",
        "A[K, B] -> A[1 - K, B]",
        "A[B, K] -> A[B, 1 - K]",
    ],
    "In pandas, square brackets look up a label, and this is meant as a position.": [
        "A[K] -> A.iloc[K]",
        "A[N] -> A.iloc[N]",
    ],
    "These are 0s and 1s, so they pick rows 0 and 1. A mask holds True and False.": [
        "A[N] -> A[N == 1]",
    ],
    "A sum of products is not the product of the sums.": [
        "F(A) * E(B) -> F(A * B)",
        "A.M() * B.sum() -> (A * B).M()",
    ],
    "This picks out a part, where the whole is needed.": ["A[B] -> A"],
    "This slice takes the wrong part.": [
        "A[B:] -> A[:B]",
        "A[:B] -> A[B:]",
        "A[B:] -> A",
        "A[:B] -> A",
    ],
}

# Steps that any expression may lack. There are many such edits, so they are tried last.
MISSING: Slips = {
    NO_ONES: ["_with_ones(A)"],
    "A square is missing here.": ["A ** 2"],
    "A square root is missing here.": ["_np.sqrt(A)"],
    "This keeps its sign, where only its size should count.": ["abs(A)"],
    "This is the complement of what is needed: the other share of the whole.": ["1 - A"],
    OFF_BY_ONE: ["A + 1", "A - 1"],
    "This is on the wrong scale: a log is missing, or has not been undone.": [
        "_np.exp(A)",
        "_np.log(A)",
    ],
    "This is still one value for each row. The step that combines them is missing.": [
        "_np.sum(A)",
        "_np.mean(A)",
    ],
    "This holds several things, and only one of them is needed.": ["A[0]", "A[1]"],
    "This gives the values, where their labels are needed.": ["A.index"],
    "This needs to be put in order first.": ["_np.sort(A)"],
    "This lines up by its row labels, where it should go by position.": ["A.to_numpy()"],
    "A factor of two is wrong here.": ["A * 2", "A / 2"],
    "Rows and columns are the wrong way round here.": ["A.T"],
    "A matrix is used here where the formula has its inverse.": ["_np.linalg.inv(A)"],
}

# Functions, methods and attributes that are taken for one another.
LOOKALIKES: dict[str, list[str]] = {
    "`{}` is the wrong summary here. Does the formula want a total, a mean or a median?": [
        "sum mean",
        "mean median",
        "count sum",
    ],
    "`{}` is the wrong measure of spread: a variance is a standard deviation squared.": ["std var"],
    "`{}` is the wrong function of the distribution: an area, a tail, a height or a quantile?": [
        "cdf sf ppf pdf",
        "ppf isf",
    ],
    "`{}` is the wrong logarithm, or goes the wrong way. Check its base and its direction.": [
        "log log10 log2 log1p exp",
    ],
    "`{}` looks at the wrong end. Do you want the largest or the smallest?": [
        "min max",
        "argmin argmax",
        "idxmin idxmax",
    ],
    "`{}` gives the wrong thing. Do you need the value itself, its position or its label?": [
        "max idxmax argmax",
        "min idxmin argmin",
        "sort argsort",
    ],
    "`{}` replaces the wrong values: those that meet the condition, or the others?": ["where mask"],
    "`{}` picks rows in the wrong way. Are these labels or positions?": ["loc iloc"],
    "`{}` is the wrong test. Must it hold for every value, or for just one?": ["any all"],
    "`{}` joins the pieces in the wrong way. Check the shape that it gives.": [
        "hstack vstack column_stack",
        "concatenate column_stack",
        "append extend",
    ],
    "`{}` fills the array with the wrong values.": ["zeros ones", "ones eye"],
    "`{}` is not the quantity that is needed. Look up exactly what it holds.": [
        "rsquared rsquared_adj",
        "ssr ess centered_tss",
        "mse_resid mse_model mse_total",
        "params bse tvalues pvalues",
        "resid fittedvalues",
        "df_resid df_model nobs",
        "corr cov",
        "corrcoef cov",
        "diag trace",
        "index columns values",
        "combinations permutations",
    ],
}

# The same for words in quotes: what was written, and what may have been meant.
WORDS = [("mean", "median"), ("sum", "mean"), ("mean_ci", "obs_ci"), ("*", "+"), ("+", "*")]
