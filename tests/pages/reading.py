"""Reading the pages that tests make."""

from bs4 import BeautifulSoup

SCRIPTS = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<img src='data:image/png;base64,AAAA' onerror=alert(1)>",
    "<b onmouseover='alert(1)' style='position: fixed' id='total'>x</b>",
    "<table><td style='background: url(https://example.invalid/a)'>x",
    "<style>body { display: none }</style><iframe src='https://example.invalid'>",
    "[click](javascript:alert(1))",
    "<a href='javascript:alert(1)'>click</a>",
    "![](https://example.invalid/beacon.png)",
    r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{x}$",
    r'<b title="$x" onclick="alert(1)$">x</b>',
    "[a](data:text/html;base64,PHNjcmlwdD4=)",
]


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def words(html):
    return " ".join(html.text.split())


def is_inert(html):
    tags = html.find_all(True)
    attributes = [(name, str(value)) for tag in tags for name, value in tag.attrs.items()]
    links = [value for name, value in attributes if name in ("href", "src")]
    styles = [value for name, value in attributes if name == "style"]
    return (
        not any(tag.name in ("script", "style", "iframe", "link") for tag in tags)
        and not any(name.startswith("on") for name, _ in attributes)
        and not any("url" in style or "position" in style for style in styles)
        and all(link.startswith(("#", "data:image/png")) for link in links)
    )
