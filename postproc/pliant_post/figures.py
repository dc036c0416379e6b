"""One look for all figures. Matplotlib is imported late, so that --help and refusals are quick."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pliant_post.files import check_output, replacing

FORMATS = ("png", "pdf", "svg")

STYLE = {
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
    "font.size": 9,
    "text.parse_math": False,  # A $ in a folder's name is a $.
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.formatter.limits": (-3, 4),
    "grid.color": "0.9",
    "lines.linewidth": 1.3,
    "legend.frameon": False,
}


def new_figure(width: float, height: float) -> Any:
    """A figure of that size in inches. It needs no display, and ignores the user's matplotlibrc."""
    import matplotlib.style
    from matplotlib.figure import Figure

    # The figure shows both plainly enough: as a box, and as an empty logarithmic panel.
    warnings.filterwarnings("ignore", "Glyph .* missing|Data has no positive values")
    matplotlib.style.use(["default", STYLE])
    return Figure(figsize=(width, height))


def shortened(text: str, length: int) -> str:
    """Text that a font can draw and a label can hold. Both its ends are kept."""
    text = "".join(character if character.isprintable() else "?" for character in text)
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"


def add_legend(owner: Any, lines: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    """Matplotlib's own call would leave out a label that starts with an underscore."""
    legend = owner.legend(lines, ["."] * len(labels), **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def save_figure(figure: Any, path: Path) -> None:
    """Writes the format that the name asks for. A failure leaves an older file as it was."""
    extension = check_output(path, FORMATS)
    with replacing(path) as draft:
        figure.savefig(draft, format=extension)
