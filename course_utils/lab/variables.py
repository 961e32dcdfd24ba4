"""A student's side of the questions that are answered in a variable."""

import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from course_utils import CHECKS_FILE, Status
from course_utils.lab import folder, samples
from course_utils.lab.answers import BLANK, AnswerKey, Reading
from course_utils.lab.cards import Card, Tone
from course_utils.lab.keys import Verdict
from course_utils.lab.values import decode, encode

NO_ID = f"Type your id into `{samples.ID_VARIABLE}`, and run that cell again."


def my_data(student_id: object) -> pd.DataFrame:
    """Your own sample for this lab's investigation. The same id always gives the same rows."""
    keys = folder.keys().values()
    found = [key.populations for key in keys if isinstance(key, AnswerKey) and key.populations]
    if not found:
        raise folder.MissingChecks(f"`{CHECKS_FILE}` has no data to draw. Get a new copy.")
    samples.drawn.append(seed := samples.as_seed(student_id))
    if not seed:
        Card(Tone.WAITING, "These data are only a demonstration", NO_ID).show()
    return found[0].sample(seed)


def judge_variable(key: AnswerKey, namespace: dict[str, Any]) -> Verdict:
    try:
        reading = key.read(decode(encode(namespace.get(key.name, BLANK))))
    except ValueError:
        return Verdict(Status.WRONG, f"`{key.name}` is too large to be the answer.")
    seed = samples.seed_in(namespace)
    if key.populations and not seed and not reading.is_blank:
        return Verdict(Status.WRONG, f"These are not findings from your own data. {NO_ID}")
    if not (key.solution or reading.is_blank):
        key = _in_self_study(key, seed, reading)
    verdict = key.verdict(reading, key.solution)
    if verdict.status is Status.WRONG and key.hints and not reading.problems:
        return replace(verdict, message=f'{verdict.message} Try `hint("{key.name}")`.')
    if verdict.status is not Status.UNMARKED:
        return verdict
    sentences = ["It carries points, so you will learn whether it is right when it is graded."]
    if key.populations:
        sentences.append(f"It will be compared with the data for the id `{seed}`.")
    if key.has_numbers:
        sentences.append("If you type a number, give at least three significant digits.")
    return replace(verdict, message=" ".join(sentences))


def _in_self_study(key: AnswerKey, seed: str, reading: Reading) -> AnswerKey:
    """Only self-study has the test. It also has the whole package, which a handout does not."""
    study = folder.self_study()
    if not (test := study.get("tests", {}).get(key.name)):
        return key
    solved_key = pkgutil.resolve_name("course_utils.exercises.hidden:solved_key")
    return solved_key(replace(key, test=test), Path(study["source"]), seed, reading)
