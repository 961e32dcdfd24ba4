"""Each command and page, for a small class and a large one."""

import contextlib
import json
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from classes import hand_in
from lms_files import FILE_NAMES, Work, people, write_download, write_roster
from students import Original
from timing import Row, built, start, stock, timed

from course_utils.lms.senders import Lms

SMALL = 10
MARKERS = 3
# Appended to a lab's declarations, it gives the first exercise other hidden inputs.
CORRECTION = "\nnext(v for v in list(vars().values()) if isinstance(v, Exercise)).draws += 1\n"

# What was timed, and its figure.
Figure = tuple[str, str]


def commands(scratch: Path, sources: list[Path], large: int) -> Iterator[Row]:
    sizes = sorted({SMALL, large})
    yield ["Command", *(f"{size:,} students" for size in sizes)]
    original = built(scratch / "original", sources[0])
    work = [original.submission(number) for number in range(sizes[-1])]
    columns = [dict(Week(scratch / str(size), original, work[:size]).run()) for size in sizes]
    for name in columns[0]:
        yield [name, *(column[name] for column in columns)]
    demo = _in_seconds(timed(scratch, "course demo").clock)
    yield ["`course demo`, which has a class of its own", demo, *[""] * len(sizes[1:])]


def single(scratch: Path, sources: list[Path]) -> Iterator[Row]:
    yield ["One submission", "Stock", "This course"]
    original, lab = built(scratch / "ours", sources[0]), sources[0].name
    hand_in(scratch / "ours", original, range(1))
    folders = stock(scratch / "stock", original, 1), scratch / "ours"
    plain = [f"{timed(folder, f'nbgrader autograde {lab}').clock:.1f} s" for folder in folders]
    yield ["`course grade`", plain[0], f"{timed(folders[1], 'course grade --force').clock:.1f} s"]
    yield ["`nbgrader autograde`", *plain]

    button = f"""
import time, nbgrader.apps as apps
app = apps.NbGraderApp(); app.load_config_file()
api = apps.NbGraderAPI(config=app.config); began = time.perf_counter()
assert api.autograde({lab!r}, "s0")["success"]; print(time.perf_counter() - began)
"""
    for folder in folders:
        (folder / "button.py").write_text(button)
        timed(folder, "python button.py")
    times = (float((folder / "log.txt").read_text().split()[-1]) for folder in folders)
    yield ["The call behind the formgrader's button", *(f"{seconds:.1f} s" for seconds in times)]


class Week:
    """An instructor's week with one lab and one class, whose work comes from Canvas."""

    def __init__(self, folder: Path, original: Original, work: Work) -> None:
        self.folder, self.original, self.work = folder, original, work
        self.lab, self.course = original.lab.name, folder / "course"

    def run(self) -> Iterator[Figure]:
        self.folder.mkdir()
        yield from self._setting_up()
        yield from self._collecting()
        yield from self._grading()
        yield from self._marking()
        yield from self._returning()
        yield from self._correcting()
        shutil.rmtree(self.folder)

    def _setting_up(self) -> Iterator[Figure]:
        yield self._time("course --help", folder=self.folder)
        yield self._time("course init course LAB", folder=self.folder)
        yield self._time("course build")
        yield self._time("course due LAB 2030-01-01")
        yield self._time("course handout")
        yield self._time("course handout --standalone")
        yield self._time("course gradescope LAB")

    def _collecting(self) -> Iterator[Figure]:
        """Each other LMS's download goes into a copy of the empty course."""
        for lms in sorted(FILE_NAMES, key=lambda lms: lms is Lms.CANVAS):
            write_download(download := self.folder / f"{lms.lower()}.zip", lms, self.work)
            write_roster(download.with_suffix(".csv"), lms, self.lab, len(self.work))
            command = f"course collect LAB ../{download.name} --roster ../{download.stem}.csv"
            if lms is Lms.CANVAS:
                yield self._time(command)
                yield self._time(command, "again")
            else:
                copy = shutil.copytree(self.course, self.folder / "copy")
                yield self._time(command, folder=copy)
                shutil.rmtree(copy)
            download.unlink()

    def _grading(self) -> Iterator[Figure]:
        began, peak = time.perf_counter(), 0
        run = start(self.course, "course grade")
        while run.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [grader := psutil.Process(run.pid), *grader.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
                run.wait(1)
        assert run.returncode == 0
        yield "`course grade`", _since(began)
        yield "Its peak memory", f"{peak / 1e6:.0f} MB"
        yield self._time("course grade", "with nothing new")
        yield self._time("course due LAB 2030-01-02", "after grading")
        yield self._time("course extend LAB STUDENT --days 2")
        yield self._time("course penalty LAB STUDENT 0")

    def _marking(self) -> Iterator[Figure]:
        yield self._time(f"course mark LAB --share {MARKERS}")
        began = time.perf_counter()
        with _marking_page(self.course) as address:
            first, *_ = _ask(address, "questions", lab=self.lab)["questions"]
            question = _ask(address, "question", lab=self.lab, item=first["key"])
            yield "`course mark`, until it has sent the first question", _since(began)
            began = time.perf_counter()
            _ask(address, "question", lab=self.lab, item=first["key"])
            yield "Opening a question on its page", _since(began)
            began = time.perf_counter()
            _ask(address, "save", lab=self.lab, save=_save(question, question["piles"][0]))
            yield "Saving a mark there", _since(began)
        pages = sorted((self.course / "exports").glob("*-marking-*.html"))
        for number, page in enumerate(pages, start=1):
            (self.course / f"{number}.json").write_text(_sent_back(page, self.lab))
        files = " ".join(f"{number + 1}.json" for number in range(MARKERS))
        yield self._time(f"course mark LAB --take {files}", "with every answer marked")

    def _returning(self) -> Iterator[Figure]:
        yield self._time("course feedback")
        yield self._time("course feedback LAB --canvas")
        yield self._time("course report")
        yield self._time("course export")
        yield self._time("course export --output grades.xlsx")
        for lms in map(str.lower, FILE_NAMES):
            yield self._time(f"course export LAB --to {lms} --roster ../{lms}.csv")
        yield self._time("nbgrader export")

    def _correcting(self) -> Iterator[Figure]:
        hand_in(self.course, self.original, range(len(self.work), len(self.work) + 1))
        yield self._time("course grade", "with one more handed in")
        with (self.course / "source" / self.lab / "private" / "exercises.py").open("a") as file:
            file.write(CORRECTION)
        yield self._time("course grade", "after one test is corrected")
        yield self._time("course update 0", "which adds a lab")

    def _time(self, command: str, when: str = "", folder: Path | None = None) -> Figure:
        typed = command.replace("LAB", self.lab).replace("STUDENT", people(1)[0].login)
        seconds = timed(folder or self.course, typed).clock
        label = f"`{command.replace('../', '')}`"
        return f"{label}, {when}" if when else label, _in_seconds(seconds)


@contextlib.contextmanager
def _marking_page(course: Path) -> Iterator[str]:
    """The address of a running `course mark`."""
    with start(course, "course mark --no-browser --port=0") as server:
        try:
            while not (address := re.search(r"http://\S+(?=\n)", (course / "log.txt").read_text())):
                assert server.poll() is None
                time.sleep(0.02)
            yield address[0]
        finally:
            server.terminate()


def _ask(address: str, name: str, **request: Any) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(address.replace("/?", f"/api/{name}?"), json.dumps(request).encode()) as reply:
        return json.load(reply)


def _save(question: Any, pile: Any) -> dict[str, Any]:
    """What the page sends when a marker ticks every line."""
    ticks = [{"text": line["text"], "on": True} for line in question["rubric"]]
    mark = {"ticks": ticks, "score": None, "extra_credit": None, "comment": "", "is_flagged": False}
    place = {"item": question["key"], "out_of": question["out_of"], "members": pile["members"]}
    return place | {"time": 0, "mark": mark}


def _sent_back(share: Path, lab: str) -> str:
    setup = re.findall(r'<script id="setup".*?>(.*?)</script>', share.read_text("utf-8"))[0]
    questions = json.loads(setup)["share"]["questions"]
    saves = [_save(question, pile) for question in questions for pile in question["piles"]]
    return json.dumps({"format": 1, "lab": lab, "marker": share.stem, "saves": saves})


def _since(began: float) -> str:
    return _in_seconds(time.perf_counter() - began)


def _in_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 1 else f"{seconds:.1f} s"
