"""What `course grade` says about a lab when it has finished."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from course_utils.cli.printing import say, table
from course_utils.gradebook.records import Result, Score, Seen
from course_utils.gradebook.standings import shared_ids
from course_utils.grading.batch import Graded

# A correction gives the whole class the same note, which would bury the others.
MOST_NAMED = 10
LEADING_FILE = re.compile(r"^[^`]+?\.ipynb\S*")


def summarise(graded: Graded) -> int:
    """Print a lab's counts and what to look at. Return how many cannot wait."""
    results, run = graded.results, len(graded.fresh)
    counts = Counter(result.state for result in results)
    states = ", ".join(f"{count} {state}" for state, count in counts.items())
    say(f"{graded.lab.name}: {run} run, {len(results) - run} unchanged. Now {states}.")

    fresh = [result for result in results if result.student.id in graded.fresh]
    stoppages = [(r.student.id, message) for r in fresh for message in r.stoppages]
    if notes := _brief([(r.student.id, note) for r in fresh for note in r.notes]) + stoppages:
        table("Graded, with notes", ["Student", "Note"], notes)
    if changes := [(r.student.id, change) for r in results for change in _rescorings(r)]:
        title = "Unchanged, but would now score differently. `course grade --force` applies it"
        table(title, ["Student", "Change"], changes)
    if shared := shared_ids(results):
        rows = [
            (seed, ", ".join(student.id for student in users)) for seed, users in shared.items()
        ]
        table("Drew their own data by the same id", ["Id typed", "Students"], rows)
    urgent = [(result.student.id, why) for result in results for why in _concerns(result)]
    urgent += graded.failures.items()
    if urgent:
        table("Needs attention", ["Student", "Why"], urgent)
    waiting = Counter(s.item.title for r in results for s in r.scores if s.has_new_lines)
    for title, count in waiting.items():
        say(f"{title}: the rubric has a new line. Marks that wait for `course mark`: {count}.")
    if count := graded.pages_removed:
        say(f"Old feedback pages removed: {count}. Run `course feedback` to write new ones.")
    return len(urgent) + len(waiting)


def _brief(notes: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A note that many share, but for its file, gets one row. The report still names them."""
    alike = defaultdict(list)
    for student, note in notes:
        alike[LEADING_FILE.sub("A file", note)].append((student, note))
    rare = [row for rows in alike.values() if len(rows) <= MOST_NAMED for row in rows]
    common = [
        (f"{len(rows)} students", gist if len({note for _, note in rows}) > 1 else rows[0][1])
        for gist, rows in alike.items()
        if len(rows) > MOST_NAMED
    ]
    return sorted(rare) + common


def _rescorings(result: Result) -> Iterator[str]:
    def points(score: float | None) -> str:
        return "no automatic score" if score is None else f"{score:g}"

    for score in result.scores:
        if score.item.key in result.rescored:
            new = result.rescored[score.item.key]
            yield f"{score.item.title}: {points(new)} in place of {points(score.mark.score)}"


def _concerns(result: Result) -> Iterator[str]:
    if result.problem:
        yield f"Not graded. {result.problem}"
    for score in result.scores:
        if seen := score.outlived:
            yield f"{score.item.title}: {_change(seen, score)} since it was marked. Mark it again."
    yield from result.to_decide


def _change(seen: Seen, score: Score) -> str:
    if seen.points != score.item.points:
        return f"its points have gone from {seen.points:g} to {score.item.points:g}"
    if seen.mark.answer != score.mark.answer:
        return "the answer has changed"
    if seen.mark.score != score.mark.score:
        return "its automatic score has changed"
    return "other work that it rests on has changed"
