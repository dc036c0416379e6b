"""One look for all figures. Matplotlib is imported late, so that --help and refusals are quick."""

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

    matplotlib.style.use(["default", STYLE])
    return Figure(figsize=(width, height))


def save_figure(figure: Any, path: Path) -> None:
    """Writes the format that the name asks for. A failure leaves an older file as it was."""
    extension = check_output(path, FORMATS)
    with replacing(path) as draft:
        figure.savefig(draft, format=extension)
