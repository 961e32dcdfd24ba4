"""Building messages from text that someone else wrote."""


def ended(text: str) -> str:
    """With a full stop, unless it already ends as a sentence does."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
