"""Which LMS each student is known from, so that a name never makes two people one."""

from collections import defaultdict

from course_utils.gradebook.connection import Gradebook
from course_utils.lms.receipts import Filed
from course_utils.lms.senders import Lms, Sender


class Origins:
    """A student who was added by hand, or from a plain folder, may be from any LMS."""

    def __init__(self, gradebook: Gradebook, receipts: list[Filed]) -> None:
        self._roster_ids: dict[str, dict[Lms, set[str]]] = defaultdict(lambda: defaultdict(set))
        for student, lms, roster_id in gradebook.origins():
            self._roster_ids[student][Lms(lms)].add(roster_id)
        for student, _, receipt in receipts:
            if receipt.sender.lms is not Lms.FOLDER:
                self._roster_ids[student][receipt.sender.lms].add(receipt.sender.roster_id)

    def is_known(self, student: str) -> bool:
        """Whether any LMS has named them."""
        return bool(self._roster_ids[student])

    def is_elsewhere(self, student: str, lms: Lms) -> bool:
        """Whether they are known from another LMS, and not from this one."""
        known = self._roster_ids[student]
        return lms is not Lms.FOLDER and bool(known) and lms not in known

    def may_be(self, student: str, sender: Sender) -> bool:
        """False if they are from another LMS, or have another id in this one."""
        ids = self._roster_ids[student].get(sender.lms, set()) - {""}
        if ids and sender.roster_id:
            return sender.roster_id in ids
        return not self.is_elsewhere(student, sender.lms)
