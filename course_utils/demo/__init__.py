"""A course with a fictional class."""

from course_utils.files import PRIVATE

# A lab that has this file can be in the demo.
SCRIPT_FILE = f"{PRIVATE}/demo.toml"
# Marks a folder as the demo's, and lists a digest of each file that the demo has handed in.
LEDGER = ".demo"
