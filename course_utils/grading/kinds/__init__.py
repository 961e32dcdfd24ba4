"""The kinds of question. To add one, write its class and name it here."""

from course_utils.grading.kinds.function import JudgedFunction
from course_utils.grading.kinds.manual import ManualQuestion
from course_utils.grading.kinds.ordinary import OrdinaryTest
from course_utils.grading.kinds.question import Question
from course_utils.grading.kinds.variable import JudgedVariable
from course_utils.notebooks.skeleton import Kind

KINDS: dict[Kind, type[Question]] = {
    Kind.FUNCTION: JudgedFunction,
    Kind.VARIABLE: JudgedVariable,
    Kind.TEST: OrdinaryTest,
    Kind.MANUAL: ManualQuestion,
}
