"""Whether a lesson's code bears out the numbers in its prose.

A lesson prints so many numbers that one of two digits is likely to be among them by chance. Such a
number must come from the code just above it, or be listed for its cell in private/numbers.toml.
"""

import re

NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")
# What prose may do to a printed number, if the words after it say so.
UNITS = {r"\\?%| per cent| (percentage )?points": 100, " thousand": 1e-3, " million": 1e-6}


def printed(cell):
    texts = (output.get("text") or output.data.get("text/plain", "") for output in cell.outputs)
    return "\n".join(text for text in texts if not text.startswith("<Figure"))


class Evidence:
    """The numbers that some code cells hold and print."""

    def __init__(self, cells):
        self.typed = {value_of(n) for cell in cells for n in NUMBER.findall(cell.source)}
        self.printed = {value_of(n) for cell in cells for n in NUMBER.findall(printed(cell))}

    def gives(self, number, words_after):
        whole, _, decimals = number.replace(",", "").partition(".")
        # Trailing zeros may be rounding, but two digits always count.
        zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
        step = 10.0 ** -len(decimals) if decimals else 10.0**zeros
        scales = [1, *(scale for unit, scale in UNITS.items() if re.match(unit, words_after))]
        quoted = value_of(number)
        return any(
            quoted / scale in self.typed
            or any(abs(value * scale - quoted) <= step * 0.5001 for value in self.printed)
            for scale in scales
        )


class Prose:
    """The Markdown cells of a notebook that has been run, and `listed`, its numbers.toml."""

    def __init__(self, cells, listed):
        self.stated = pairs(listed.get("stated", {}))
        self.elsewhere = pairs(listed.get("elsewhere", {}))
        self.anywhere = Evidence([cell for cell in cells if cell.cell_type == "code"])
        self.texts, self.above = {}, {}
        latest, run = [], []
        for cell in cells:
            if cell.cell_type == "markdown":
                latest, run = run or latest, []
                self.texts[cell.id], self.above[cell.id] = cell.source, Evidence(latest)
            elif cell.cell_type == "code" and not cell.metadata.get("nbgrader", {}).get("grade"):
                run.append(cell)

    def quoted(self):
        """Each number of two characters or more, with its cell and the words after it."""
        for cell, text in self.texts.items():
            for found in NUMBER.finditer(text):
                if len(found[0]) > 1:
                    yield cell, found[0], text[found.end() :]

    def accepts(self, cell, number, words_after):
        if (cell, number) in self.stated:
            return True
        if (cell, number) in self.elsewhere or significant_digits(number) > 2:
            return self.anywhere.gives(number, words_after)
        return self.above[cell].gives(number, words_after)

    def unsupported(self):
        return sorted({quote[:2] for quote in self.quoted() if not self.accepts(*quote)})

    def listed_but_not_quoted(self):
        return sorted((self.stated | self.elsewhere) - {quote[:2] for quote in self.quoted()})

    def false_accept_rate(self):
        """How often a two-digit integer, put in place of a quoted number, would be accepted."""
        verdicts = [
            self.accepts(cell, wrong, words_after)
            for cell, number, words_after in self.quoted()
            for wrong in map(str, range(10, 100))
            if wrong != number
        ]
        return sum(verdicts) / max(len(verdicts), 1)


def pairs(numbers_by_cell):
    return {(cell, number) for cell, text in numbers_by_cell.items() for number in text.split()}


def value_of(number):
    return float(number.replace(",", ""))


def significant_digits(number):
    digits = re.sub(r"e.*|\D", "", number).lstrip("0")
    return len(digits if "." in number else digits.rstrip("0"))
