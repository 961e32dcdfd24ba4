"""The usual errors of Python, NumPy, pandas and statsmodels, in plain words.

To add one, add a row: a regular expression for "Kind: message", and what it means. `{0}` and `{1}`
are its groups. The first row that fits is used.
"""

import re

from course_utils.lab.calls import Failure

SHAPES = "Print the `.shape` of each."
NO_ONES = "If they differ by one, a column of ones is missing on one side, or is there twice."
NOT_CALLED = "A function or method is used without calling it. It needs brackets, as in `y.mean()`."
ONE_CONDITION = (
    "A condition must be one True or False, but this gives one for every value. "
    "Is it about all of the values, any of them, or each in turn?"
)

MEANINGS = {
    r"name '(math|np|pd|sm|smf|sns|plt|stats|scipy|numpy|pandas|itertools)' is not defined": (
        "The module `{0}` has not been imported under that name."
    ),
    r"name '(mean|sqrt|log|exp|std|var|median|array|ones|zeros|inv|ln)' is not defined": (
        "Python itself has no `{0}`. Say which library or object it belongs to."
    ),
    r"value (.+?) does not match any of the expected levels": (
        "The new rows have the category {0}, which the fit never saw, so it has no coefficient."
    ),
    r"PatsyError.*name '(\w+)' is not defined": (
        "The formula names `{0}`, which is not a column of the data. Print the formula: "
        "a name inside quotes is taken as it is written."
    ),
    r"name '(\w+)' is not defined": (
        "`{0}` has not been given a value. Check its spelling against the parameters, "
        "or work it out before you use it."
    ),
    r"cannot access local variable '(\w+)'": (
        "`{0}` is used before this function has given it a value. A total needs a starting value, "
        "and a variable must not have the name of a function that you call."
    ),
    r"RecursionError": "The function calls itself, again and again without end.",
    r"bitwise_xor|for \^|'xor'|rxor": "In Python `^` is not a power. A power is written `**`.",
    r"'(builtin_function_or_method|method|function)' object is not subscriptable": (
        "A function or method is followed by square brackets. Calling it takes round ones."
    ),
    r"operand.*'function'": (
        "The name of a function is used as if it were a number. Did you mean a parameter, or the "
        "result of calling it?"
    ),
    r"got estimator class|missing 1 required positional argument: 'self'": (
        "A class is given where an object of that class is needed. It takes brackets to make one."
    ),
    r"'(builtin_function_or_method|method|function)'|type (method|function) ": NOT_CALLED,
    r"'(?:numpy\.)?(int|float)\d*' object is not callable": (
        "A number is followed by brackets, as if it were a function. Is a `*` missing, is it an "
        "attribute that needs no brackets, or does a variable have a function's name?"
    ),
    r"'([\w.]+)' object is not callable": (
        "This value of type `{0}` is followed by round brackets, as if it were a function. "
        "An attribute needs none, picking from it takes square ones, and a product needs `*`. "
        "If you meant a function of your own, another cell has used its name: rename it."
    ),
    r"LocIndexer|\n.*\.i?loc\(": "`loc` and `iloc` take square brackets, not round ones.",
    r"NoneType": (
        "A value here is None. It came from a function with no `return`, or from a method that "
        "works in place."
    ),
    r"(rand_|ror_|bitwise_and|bitwise_or|for [&|]:)": (
        "`&` and `|` are worked out before comparisons, so each comparison needs its own brackets."
    ),
    r"truth value of.*\n\s*(?:if|elif|while)\b": ONE_CONDITION,
    r"truth value of.*\n.*\b(and|or|not)\b": (
        "`{0}` works on one True or False, but here it is given a whole array of them. "
        "Arrays have their own operators for that."
    ),
    r"truth value of.*\n.*(?<![.\w])(min|max)\(": (
        "Python's own `{0}` cannot compare whole rows. NumPy's can work along an axis."
    ),
    r"truth value of.*\n.*[<>]=?[^<>&|]+[<>]": (
        "A chain such as `a < b < c` works only on single values, and these are whole columns."
    ),
    r"truth value of": ONE_CONDITION,
    r"'(OLS|WLS|GLM)' object has no attribute|NotFittedError": (
        "The model has been set up, but not yet fitted."
    ),
    r"X has (\d+) features, but \w+ is expecting (\d+)": (
        "The model was fitted to {1} columns and is now given {0}. A step that changes the columns "
        "has to be applied to new rows too."
    ),
    r"non-empty vector|zero-size array|0 sample|of an empty sequence": (
        "No values are left here: a filter or a loop has picked nothing. Print what it looks for."
    ),
    r"indexing arrays could not be broadcast": (
        "Two arrays in one pair of square brackets are paired up. Pick rows and columns in turn."
    ),
    r"'Axes' object has no attribute '(\w+)'": (
        "An Axes has no `{0}`. Its methods are not named like pyplot's: many start with `set_`."
    ),
    r"'numpy.ndarray' object has no attribute '(\w+)'": (
        "This is a NumPy array, which has no `{0}`. Is that a pandas name, or a NumPy function?"
    ),
    r"'(list|tuple)' object has no attribute '(\w+)'": (
        "This is a plain {0}, which has no `{1}`. It is not an array or a table."
    ),
    r"module '([\w.]+)' has no attribute '(\w+)'": "`{0}` has nothing called `{1}`.",
    r"'([\w.]+)' object has no attribute '(\w+)'": (
        "This value is of type `{0}`, which has nothing called `{1}`. Check the name, "
        "and that the value is what you think it is."
    ),
    r"missing \d+ required (?:positional )?arguments?:? (.*)": "The call leaves out {0}.",
    r"(column_stack|[hv]stack|concat\w*|array)\(\) takes|Cannot interpret .* as a data type": (
        "Several values are passed one by one, where the function wants them together in one "
        "list or tuple."
    ),
    r"(\w+)\(\) takes .* given": "`{0}` is given the wrong number of arguments.",
    r"unexpected keyword argument '(\w+)'": "This function has no option called `{0}`.",
    r"shapes \(\d+,(\d+)\) and \(\d+,\1\) not aligned": (
        "Two tables with the same columns are multiplied. Either one needs transposing, or a "
        "statsmodels model is asked to predict before it has been fitted."
    ),
    r"shapes (\S+) and (\S+) not aligned": (
        f"A matrix product needs its inner sizes to agree, but the shapes are {{0}} and {{1}}. "
        f"{NO_ONES}"
    ),
    r"mismatch in its core dimension.*size (\d+) is different from (\d+)": (
        f"A matrix product needs its inner sizes to agree, but they are {{0}} and {{1}}. {NO_ONES} "
        "Otherwise check the order and the transposes."
    ),
    r"operands could not be broadcast together with shapes (\S+) (\S+)": (
        "Arrays of shapes {0} and {1} cannot be combined entry by entry. "
        "Are they from the same rows, and along the same axis?"
    ),
    r"same number of dimensions": f"A 1-D array is being joined to a 2-D one. {SHAPES}",
    r"input array dimensions.*must match": f"The pieces being joined differ in length. {SHAPES}",
    r"x and y must (be the same size|have same first)": (
        f"The values across and the values up differ in number. {SHAPES}"
    ),
    r"unhashable type: 'list'": "A list is nested inside a list of names. The list has to be flat.",
    r"x and y to have same length|endog and exog": (
        "The response and the predictors do not have the same rows."
    ),
    r"exog contains inf or nans|SVD did not converge|contains NaN": (
        "The data given to the fit still hold missing or infinite values."
    ),
    r"Singular matrix": "This matrix has no inverse. Does a column repeat?",
    r"must be square|must be at least two-dim": f"This needs a square matrix. {SHAPES}",
    r"Length of values|shape mismatch|could not broadcast input|boolean index did not": (
        f"The values do not match, in number, the places that they are meant for. {SHAPES}"
    ),
    r"only (length-1|size-1|0-dimensional) arrays|cannot convert the series|number, not Series": (
        "A whole array is given where one number is expected. `math` and `float` take one number."
    ),
    r"with a sequence": "Several values are being put into a place that holds just one.",
    r"only integers, slices|indices must be integers|used as indices must be": (
        "An index must be a whole number, a position. This one is a value or a name."
    ),
    r"cannot be interpreted as an integer|only integer scalar arrays": (
        "A single whole number is needed here, and this is something else."
    ),
    r"too many indices|invalid index to scalar|tuple index out of range|axis \d is out of bounds": (
        "This value has fewer dimensions than the code expects. Print its `.shape`."
    ),
    r"out.of.bounds|index out of range": (
        "A position is past the end. Positions run from 0 to one less than the length."
    ),
    r"KeyError: '(\w+ ?\* ?\w+)'": "Nothing is labelled `{0}`. A fit names a product with a colon.",
    r"KeyError: .*\['(.*)'\] not found in axis": (
        "`drop` found no `{0}`. It looks among the rows unless told otherwise, a name in quotes is "
        "taken as written, and nothing can be dropped twice."
    ),
    r"not found in axis": "`drop` needs a label, and was given a value or a position.",
    r"None of \[.*are in the \[columns\]": (
        "Square brackets on a DataFrame pick columns by name, and these are not its columns' names."
    ),
    r"not in index|None of \[": (
        "These are looked up as labels, and some are not there. Are they positions?"
    ),
    r"KeyError: \(|InvalidIndexError": (
        "A DataFrame takes a tuple for one name. Several columns need a list, "
        "and positions need `iloc`."
    ),
    r"KeyError: (?:np.int64\()?(\d+)": "{0} is looked up as a label, but it is a position.",
    r"KeyError: (.*)": "Nothing here has the label {0}. Print the labels that it does have.",
    r"can only concatenate (str|list)|expected str instance": (
        "Text can be joined only to text, and a list only to a list. This mixes them."
    ),
    r"unsupported operand.*'(list|tuple)'|multiply sequence|between instances of '(list|tuple)'": (
        "A value here is a plain list or tuple of several things. Pick out the one that you need, "
        "or make it an array if you need them all."
    ),
    r"ufunc .* not supported for the input types": (
        "This needs numbers, and is given something else. Is it a name, and not the values?"
    ),
    r"could not convert string|dtype\('<U|dtype of object|operand.*'str'|instances of 'str'": (
        "Text is used where numbers are needed. Is it a column's name, and not its values?"
    ),
    r"'(?:numpy\.)?(int|float)\d*' (object is not (iterable|subscr)|has no len)|unsized object": (
        "A single number is treated as if it held several values."
    ),
    r"values to unpack \(expected (\d+)": (
        "This line takes exactly {0} values, and is given another number of them. Is that number "
        "the same for every input?"
    ),
    r"cannot unpack": "The names left of `=` or `in` do not match the values.",
    r"PatsyError: expected a noun": (
        "The formula has a `+` or a `~` with no name after it. Print it for this input."
    ),
    r"PatsyError: (expected an operator|Unmatched|model is missing)": (
        "The formula cannot be read. Print it: it should be the response, a `~`, and the columns' "
        "own names with signs between them."
    ),
    r"PatsyError: Number of rows mismatch": (
        "A term of the formula is not a column of the table. Print the formula: a list that is put "
        "into text keeps its brackets and quotes."
    ),
    r"x not in list": "`remove` is given something that is not in the list. Print both.",
    r"Must pass 2-d input. shape=\(\)": "A table is needed here. Has a method lost its brackets?",
    r"ZeroDivisionError": "This divides by zero.",
}


def from_error(failure: Failure) -> str | None:
    """The line that failed follows the message, so a row can look at that too."""
    text = f"{failure.kind}: {' '.join(failure.message.split())}\n{failure.line}"
    for symptom, meaning in MEANINGS.items():
        if found := re.search(symptom, text):
            return meaning.format(*found.groups())
    return None
