"""What using a library may do besides giving a result, told by the dotted name that is used.

A method of an unknown object is named as `.method`. State that no variable holds is given the
names below, which no variable can have.
"""

import re
from functools import lru_cache

FILES, RANDOM, SETTINGS = "<files>", "<random>", "<settings>"
# Code that changes this may have read or changed any other name too.
ANYTHING = "<anything>"


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()))


# Their effects are those listed here. Any other library may do anything.
FAMILIAR = _any_of("""
    numpy pandas scipy statsmodels patsy sklearn matplotlib mpl_toolkits seaborn plotly sympy tqdm
    course_utils IPython ipywidgets google nose collections copy dataclasses datetime fractions
    functools itertools json math cmath numbers pprint random re statistics string textwrap time
    typing os pathlib shutil sys warnings
""")
INTROSPECTS = _any_of(r"""
    ^(globals|locals|vars|dir|eval|exec|compile|setattr|delattr|getattr|In|Out|_+|_i+|_i?\d+)$
    ^__(builtins|import)__$ get_ipython ^sys\.(modules|_getframe) ^IPython\.(?!display)
    \.__(?!name__|doc__|version__|init__)\w+__
""")
CHANGES_SETTINGS = _any_of(r"""
    ^(os|pathlib|shutil|sys|warnings)\b ^(exit|quit)$
    ^\w+\..*\b(rc\w*|options|use|use_\w+|seed|xkcd|ion|ioff|\w*register\w*|switch_backend)\b
    ^\w+\.(.*\.)?((re)?set|(re)?set_\w+|seterr\w*|setstate)$
""")
WRITES_FILES = _any_of(r"""
    ^open$ \.(save\w*|dump|write\w*|tofile|imsave|mkdir|touch|unlink|memmap|\w*Writer|HDFStore)$
    \.to_(csv|excel|json|pickle|parquet|feather|hdf|html|latex|markdown|sql|stata|xml)$
""")
READS_FILES = _any_of(r"^open$ \.(read\w*|load\w*|genfromtxt|fromfile|imread|exists|glob|\w*File)$")
DRAWS = _any_of(r"^(numpy\.)?random\b(?!\.(default_rng|RandomState|Generator|Random)$)")
DRAWS_UNLESS_SEEDED = _any_of(r"""
    \.(sample|rvs|stripplot)$ ^scipy\.stats\.(bootstrap|permutation_test)
    ^sklearn\..*(train_test_split|Shuffle|Repeated|Random|shuffle|resample|make_(?!pipeline)|KMeans)
""")
# What these return changes as it is used, as an iterator, a random generator or a figure does.
STATEFUL = _any_of(r"""
    ^(open|iter|zip|map|filter|enumerate|reversed)$ ^(itertools|collections|matplotlib|seaborn)\b
    ^(plotly|ipywidgets|tqdm|statsmodels\.graphics)\b
    \.(default_rng|RandomState|Generator|Random|iter\w+|finditer|nditer|flat|split|style)$
    \.(plot\w*|\w+plot|hist)\b
""")
CHANGES_ITS_OBJECT = _any_of(r"""
    \.(add|append\w*|clear|discard|extend\w*|fill|insert|partition|pop\w*|put|remove\w*|resize)$
    \.(reverse|rotate|setdefault|setflags|set_params|sort|\w*update|partial_fit)$
    \.fit_(transform|predict)$
""")
CHANGES_ITS_ARGUMENTS = _any_of(r"""
    ^next$ \.(shuffle|fill_diagonal|put\w*|place|copyto|at|setp)$
    ^(numpy\.ndarray|pandas\.DataFrame|pandas\.Series)\.(?!from_)
""")
# What these return holds no part of what they were given.
MAKES_NEW_NUMBERS = _any_of(r"""
    ^(len|float|int|round|abs|str|range)$
    \.(normal|standard_normal|uniform|integers|random|binomial|poisson|exponential|lognormal)$
    \.(mean|median|std|var|corr|log|exp|sqrt|zeros\w*|ones\w*|empty\w*|linspace|arange|deepcopy)$
""")


def is_familiar(name: str) -> bool:
    return bool(FAMILIAR.fullmatch(name.partition(".")[0]))


@lru_cache(maxsize=4096)
def hidden_state(name: str, is_seeded: bool) -> tuple[frozenset[str], frozenset[str]]:
    """The state that using `name` reads, and that which it changes."""
    reads, changes = set(), set()
    if name == ANYTHING or INTROSPECTS.search(name):
        changes.add(ANYTHING)
    if CHANGES_SETTINGS.search(name):
        reads.add(FILES)
        changes.add(SETTINGS)
    if name.endswith(".my_data"):
        changes.add("student_id")  # It records the id that it is given.
    if WRITES_FILES.search(name):
        changes.add(FILES)
    if READS_FILES.search(name):
        reads.add(FILES)
    if DRAWS.search(name) or (DRAWS_UNLESS_SEEDED.search(name) and not is_seeded):
        reads.add(RANDOM)
        changes.add(RANDOM)
    return frozenset(reads), frozenset(changes)
