"""One lab's scores for the people in a roster, on the LMS's scale."""

import re
from collections import Counter

from course_utils.gradebook.records import Result, Standing, State
from course_utils.lms.export.matching import Matches
from course_utils.lms.export.notices import Notices
from course_utils.lms.names import emails_differ, two_emails, words
from course_utils.lms.rosters.roster import Person, Roster, read_number
from course_utils.lms.senders import Lms
from course_utils.lms.spreadsheets import cell

EXCUSED = ("EX", "EXEMPT")
# What Blackboard puts in a cell that has no grade yet.
UNGRADED = re.compile(r"(needs (grading|marking)|in progress)$", re.IGNORECASE)


def scores_for(
    standing: Standing, matches: Matches, column: int, notices: Notices
) -> dict[Person, float]:
    """Only final scores. All else that the instructor should know goes into `notices`."""
    lab, results = standing
    roster = matches.roster
    scores = {}
    scales: Counter[str] = Counter()
    kept, replaced, capped, above = [], [], [], []
    for result in results:
        for person in matches.people.get(result.student, []):
            who = result.student.id
            before = UNGRADED.sub("", roster.table.rows[person.line][column].strip())
            if result.total is None or not result.out_of or before.upper() in EXCUSED:
                if before:
                    kept.append(f"{who} ({before})")
                continue
            maximum = roster.maximum(person, column)
            score = round(result.total * maximum / result.out_of, 2)
            if roster.lms is Lms.MOODLE and score > maximum:
                capped.append(f"{who} ({cell(score)} to {cell(maximum)})")
                score = maximum
            if roster.lms is Lms.BRIGHTSPACE and score > maximum:
                above.append(who)
            if before and read_number(before) != score:
                replaced.append(f"{who} ({before} to {cell(score)})")
            if maximum != result.out_of:
                scales[f"scaled from {result.out_of:g} to {maximum:g}"] += 1
            scores[person] = score

    noun = "score" if len(scores) == 1 else "scores"
    filled = f"{len(scores)} {noun} in '{roster.table.header[column]}'"
    scaled = [
        scale if count == len(scores) else f"{count} {scale}" for scale, count in scales.items()
    ]
    notices.notes.append(f"{lab.name}: {', '.join([filled, *scaled])}")
    notices.note(lab, "the LMS's grade is kept", kept)
    notices.note(lab, "grade replaced", replaced)
    notices.problem(lab, "capped, as Moodle skips a grade above the maximum", capped)
    notices.note(lab, "above the maximum, which needs Can Exceed on the grade item", above)
    _list_the_rest(standing, matches, notices)
    return scores


def _list_the_rest(standing: Standing, matches: Matches, notices: Notices) -> None:
    lab, everyone = standing
    roster = matches.roster
    left_out = matches.elsewhere - matches.people.keys()
    results = [result for result in everyone if result.student not in left_out]
    if left_out:
        notices.notes.append(f"{lab.name}: students of another LMS, left out: {len(left_out)}")
    with_work = [result for result in results if result.state is not State.MISSING]
    matched = [result for result in results if result.student in matches.people]
    unmatched = [result for result in with_work if result.student not in matches.people]
    notices.list_blanks(lab, matched + unmatched)
    notices.list_decisions(lab, results)

    def pairing(result: Result) -> str:
        return f"{result.student.id} as {' and '.join(map(str, matches.people[result.student]))}"

    worthless = [r.student.id for r in matched if r.total is not None and not r.out_of]
    notices.problem(lab, "no score, as the lab is worth no points", worthless)
    guesses = [pairing(result) for result in with_work if result.student in matches.by_name]
    notices.note(lab, "matched by name alone", guesses)
    notices.problem(
        lab,
        f"has work, but no row in {roster.name} is certainly theirs",
        [result.student.id for result in unmatched],
    )
    notices.problem(
        lab,
        "an earlier upload gave this score to a namesake, so check that upload too",
        sorted(student.id for student in matches.given_twice),
    )
    if unmatched:
        notices.notes += _how_to_identify(roster)
    used = {person for people in matches.people.values() for person in people}
    unused = [person for person in roster.people if person not in used]
    names = {words(result.student.name) for result in unmatched}
    namesakes = [str(person) for person in unused if names & roster.names(person)]
    strangers = [str(person) for person in unused if not names & roster.names(person)]
    notices.note(lab, f"in {roster.name}, with the name on work that has no row", namesakes)
    notices.note(lab, f"in {roster.name}, but no work is theirs", strangers)
    for student, people in matches.people.items():
        email = people[0].sender.email
        if emails_differ(student.email, email):
            notices.problems.append(two_emails(student.id, lab.name, email, str(student.email)))


def _how_to_identify(roster: Roster) -> list[str]:
    is_by_address = roster.lms in (Lms.MOODLE, Lms.BRIGHTSPACE)
    what = "address" if is_by_address else f"id in {roster.lms}"
    advice = [
        f"To say who a student is, give their {what}: nbgrader db student add ID "
        "--first-name=FIRST --last-name=LAST --email=ADDRESS --lms-user-id=LMS-ID "
        "(that erases whichever of these you leave out)"
    ]
    if is_by_address and not any(p.sender.name and p.sender.email for p in roster.people):
        return ["Export the roster with names and emails.", *advice]
    return advice
