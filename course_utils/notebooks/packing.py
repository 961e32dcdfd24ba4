"""What is added to a notebook to make it stand alone or to announce an update, and its removal.

Each addition is known by its own text, since students move, split and edit cells, and editors drop
metadata. Notebooks that are already handed out must go on being recognised.
"""

import base64
import mimetypes
import posixpath
import re
import zlib
from collections.abc import Mapping
from urllib.parse import unquote

from course_utils.notebooks import glossary

# Colab shows this line as the heading of the folded cell, and so does JupyterLab.
TITLE = "# @title Set-up: run this cell first."
TITLE_LINE = re.compile(r"# ?(# ?)?@title Set-up: run this cell first\b.*\n?")
# Decoding skips a tilde, so one after every 60 characters labels each scrap of the program.
PROGRAM = re.compile(
    r"""
    ^ (?P<indent>[ \t]*+)
    (exec\(\s*+__import__[^~]{0,200}+)?   # A formatter may have broken the line here,
    .* ~[A-Za-z0-9+/]{60}~ .*
    (\n[ \t]*+(\)|\{\},?).*)*+            # and here.
    """,
    re.MULTILINE | re.VERBOSE,
)
ADDRESS = re.compile(
    r"""
    (?P<opening> !\[[^\]\n]*\]\(<? | <img\s[^<>]*?src\s?=\s?["']? | ^\[[^\]\n]+\]:[ ]*<? )
    (?P<address> (?<=["'<])[^"'<>\n]+ | [^\s()<>]+ )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
PICTURE = re.compile(r"data:image/[\w.+-]+;was=(?P<address>([0-9a-f]{2})++);base64,[A-Za-z0-9+/=]*")
GLOSSARY = re.compile(r"<!-- glossary -->\n.*?<!-- end of glossary -->", re.DOTALL)
NOTICE = re.compile(r"<!-- notice -->\n.*?<!-- end of notice -->", re.DOTALL)
GLOSSARY_LINK = re.compile(r'\]\(#([\w-]+) "Glossary"\)')


def pack_program(program: str, remark: str = "") -> str:
    """A cell that runs `program` and binds no name. It is short even where nothing folds it."""
    data = base64.b64encode(zlib.compress(program.encode(), 9)).decode()
    labelled = "~".join(data[start : start + 60] for start in range(0, len(data), 60))
    decoded = f'__import__("zlib").decompress(__import__("base64").b64decode("{labelled}"))'
    return f"{TITLE} {remark}".rstrip() + f"\nexec({decoded}, {{}})  # fmt: skip"


def pack_pictures(
    markdown: str, files: Mapping[str, bytes], attachments: Mapping[str, Mapping[str, str]]
) -> str:
    """Markdown with each linked or pasted picture written into it, beside its old address."""
    pictures = {f"attachment:{name}": bundle for name, bundle in attachments.items()}

    def written_in(link: re.Match[str]) -> str:
        name = posixpath.normpath(unquote(link["address"]))
        bundle = pictures.get(name, {})
        if name in files:
            bundle = {mimetypes.guess_type(name)[0] or "": base64.b64encode(files[name]).decode()}
        for mime, data in bundle.items():
            if mime.startswith("image/"):
                was = link["address"].encode().hex()
                return f"{link['opening']}data:{mime};was={was};base64,{''.join(data.split())}"
        return link[0]

    return ADDRESS.sub(written_in, markdown)


def pack_glossary(text: str, anchors: set[str]) -> str:
    """A cell with the wanted entries. Colab finds each by its name, and Jupyter by its heading."""
    parts = [
        f'<a name="{glossary.anchor(term)}"></a>\n\n#### {glossary.plain(term)}\n\n{meaning}'
        for term, meaning in glossary.entries(text).items()
        if glossary.anchor(term) in anchors
    ]
    return "\n\n".join(["<!-- glossary -->", "## Glossary", *parts, "<!-- end of glossary -->"])


def pack_glossary_links(markdown: str) -> str:
    return glossary.LINK.sub(r'](#\1 "Glossary")', markdown)


def pack_notice(markdown: str) -> str:
    return f"<!-- notice -->\n\n{markdown}\n\n<!-- end of notice -->"


def is_notice(source: str) -> bool:
    return bool(NOTICE.fullmatch(source))


def unpacked(source: str) -> str:
    """A cell's text as it would be in the ordinary release. What the student typed is kept."""
    for addition in (TITLE_LINE, GLOSSARY, NOTICE):
        source = addition.sub("", source)
    source = GLOSSARY_LINK.sub(rf"]({glossary.GLOSSARY_FILE}#\1)", source)
    if "~" in source:
        # A block that the student put around it must not be left empty.
        source = PROGRAM.sub(lambda line: line["indent"] and f"{line['indent']}pass", source)
    return PICTURE.sub(lambda link: bytes.fromhex(link["address"]).decode(errors="replace"), source)
