"""The statistics of the course, as small pure functions."""

# ruff: noqa: F403
from course_utils.reference.appraisal import *
from course_utils.reference.bias_variance import *
from course_utils.reference.collinearity import *
from course_utils.reference.fit import *
from course_utils.reference.inference import *
from course_utils.reference.least_squares import *
from course_utils.reference.transforms import *
from course_utils.reference.validation import *
