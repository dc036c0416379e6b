"""An HTML page that holds all it shows. It is built as a tree, so a string is always text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

# The browser itself refuses scripts, and any request beyond the page.
POLICY = "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'"

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: white;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.8em; margin: 0 0 .3em }
h2 { font-size: 1.25em; margin: 1.6em 0 .6em; border-bottom: 1px solid #ccc; break-after: avoid }
nav a { margin-right: 1em; color: #1f5fa0; white-space: nowrap }
img, video { display: block; width: 100% }
figure { margin: 0; box-sizing: border-box; border: 1px solid #e4e4e4;
         text-align: center; color: #666 }
img, tr, li, .row { break-inside: avoid }
.row { display: flex; gap: 2%; align-items: start; margin: .5em 0 }
.row > * { width: 49% }
table { border-collapse: collapse; margin: .6em 0; width: 100%; break-inside: avoid }
th, td { padding: .15em .6em; border-bottom: 1px solid #e4e4e4; text-align: right;
         font-variant-numeric: tabular-nums }
th:first-child, td:first-child { text-align: left }
pre { font-size: .82em; white-space: pre-wrap; background: #f6f6f6; padding: .7em; margin: 0;
      orphans: 4; widows: 4 }
ul { padding: 0; list-style: none }
.warning, .error, .success { border-left: 4px solid; padding: .2em .7em; margin: .4em 0 }
.success { border-color: #2e8540 }
.warning { border-color: #d99000 }
.error { border-color: #c62828 }
.remark { color: #666 }
.on-paper { display: none }
@page { margin: 16mm }
@media print {
  body { font-size: 10pt; max-width: none; margin: 0; padding: 0 }
  nav, video { display: none }
  .on-paper { display: block }
}
"""


def tag(name: str, *content: Element | str, **attributes: str) -> Element:
    """`class_` is the attribute `class`."""
    element = Element(name, {key.rstrip("_"): value for key, value in attributes.items()})
    for part in content:
        if not isinstance(part, str):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element


def remark(text: str) -> Element:
    return tag("p", text, class_="remark")


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", text) for text in heads)))
    body = tag("tbody", *(tag("tr", *(tag("td", text) for text in row)) for row in rows))
    return tag("table", head, body)


def in_pairs(elements: Sequence[Element]) -> list[Element]:
    """Side by side. Each pair is a block of its own, which a printer moves whole to a new sheet."""
    return [tag("div", *elements[k : k + 2], class_="row") for k in range(0, len(elements), 2)]


def embedded(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def write_page(
    path: Path, title: str, opening: Sequence[Element], sections: dict[str, list[Element]]
) -> None:
    """A section with nothing in it is left out."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": POLICY}),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", STYLE),
    )
    body = tag("body", tag("h1", title), *opening)
    links = SubElement(body, "nav")
    for heading, content in sections.items():
        if content:
            anchor = heading.lower().replace(" ", "-")
            links.extend([tag("a", heading, href=f"#{anchor}"), tag("wbr")])
            body.append(tag("section", tag("h2", heading), *content, id=anchor))
    text = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    # A folder's name need not be UTF-8.
    path.write_text(f"<!DOCTYPE html>\n{text}\n", encoding="utf-8", errors="replace")
