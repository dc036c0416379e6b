"""Writes one HTML page about a run, or about its modes. It holds all it shows, and prints well."""

import argparse
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element

from pliant_post.errors import BadInput, Failure, warn
from pliant_post.files import check_output, replacing
from pliant_post.options import between, direction
from pliant_post.report import pictures, text
from pliant_post.report.page import remark, write_page
from pliant_post.report.plots import history_sections
from pliant_post.results import default_output, read_frequencies, read_summary

Sections = dict[str, list[Element]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="the results of run, modes or subdivide")
    add("-o", "--output", metavar="FILE", type=Path, help=".html (NAME-report.html)")
    add("--no-video", action="store_true", help="paint only the stills, which is quicker")
    add("--no-pictures", action="store_true", help="leave out the stills too")
    add = parser.add_argument_group("for the pictures, as in pliant-post render").add_argument
    add("--field", metavar="NAME", help="what colours the bodies")
    add("--view", metavar="X,Y,Z", type=direction, help="the side to look from; or an axis, as -y")
    add("--up", metavar="X,Y,Z", type=direction, help="or an axis")
    add("--magnify", metavar="K", type=between(0, 1e15), help="scales displacements")


def or_excuse(heading: str, make: Callable[[], Sections]) -> Sections:
    """The rest of a report is worth having without a part whose program or file is missing."""
    try:
        return make()
    except pictures.BadOption:
        raise
    except Failure as failure:
        warn(f"leaving out the {heading.lower()}: {failure}")
        return {heading: [remark(f"Left out: {failure}")]}


def run(arguments: argparse.Namespace) -> None:
    folder = arguments.folder
    output = arguments.output or default_output([folder], "report.html")
    check_output(output, ("html", "htm"))
    for option in ("field", "view", "up", "magnify"):
        if arguments.no_pictures and vars(arguments)[option] is not None:
            raise BadInput(f"--{option} is for the pictures, which --no-pictures leaves out")
    frequencies = read_frequencies(folder)
    summary = read_summary(folder) if frequencies is None else None
    messages = text.Messages(folder)

    opening = text.outcome(folder, summary, messages)
    costs = [] if summary is None else text.costs(folder, summary)
    sections = {"Warnings": messages.warnings()}
    if frequencies is not None:
        sections["Frequencies"] = text.frequency_tables(frequencies)
    if not arguments.no_pictures:
        sections |= or_excuse(
            "Pictures", lambda: {"Pictures": pictures.pictures(arguments, frequencies is not None)}
        )
    sections |= or_excuse("Meshes", lambda: {"Meshes": text.meshes(folder)})
    if summary is not None:
        sections |= or_excuse("History", lambda: history_sections(folder))
        sections["Cost"] = costs
    sections["Scene as written"] = text.listing(folder / "scene.source.yaml")
    sections["Scene as run"] = text.listing(folder / "scene.yaml")
    sections["Log"] = text.listing(folder / "messages.txt")

    with replacing(output) as draft:
        write_page(draft, folder.resolve().name, opening, sections)
    print(f"Wrote {output}")
