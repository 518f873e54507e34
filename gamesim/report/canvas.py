"""What all plots share: their look, their layout, and users' names as plain text."""

import functools
import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, Self

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from gamesim.arrays import Array
from gamesim.text import printable, without_folders

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c6d31")
INK, GREY, FAINT, ALARM = "#24292f", "#6e7781", "#d0d7de", "#cf222e"
MOST_LINES = len(COLOURS)
MOST_PANELS = 6

_WIDTH = 8.4
_LEGEND_LINE = 56
"""So many of the widest letter fit across a plot."""
_LARGEST_DRAWN = 1e150
"""matplotlib overflows while it scales an axis to numbers near the largest float."""

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eef1f4",
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gamesim",  # or else the ids in the file are random
}

P = ParamSpec("P")


class Plot(Figure):
    """A matplotlib figure that pyplot knows nothing of, with the words that a report puts around it."""

    title = ""
    caption = ""

    def panels(self, titles: Sequence[str], height: float = 3.0, **sharing: bool) -> list[Axes]:
        """Axes in rows of up to three."""
        columns = _columns(len(titles))
        rows = math.ceil(len(titles) / columns)
        self.set_size_inches(_WIDTH, height if rows == 1 else 0.75 * height * rows)
        panels: list[Axes] = []
        for number, title in enumerate(titles, 1):
            shared = {key: panels[0] for key, wanted in sharing.items() if wanted and panels}
            panels.append(self.add_subplot(rows, columns, number, **shared))
            panels[-1].set_title(plain(title, 96 // columns, lines=3))
            panels[-1].tick_params(labelleft="sharey" not in shared or (number - 1) % columns == 0)
        return panels

    def label(self, x: str, y: str) -> None:
        """Name the axes once for each row and column of panels."""
        columns = _columns(len(self.axes))
        for axes in self.axes[-columns:]:
            axes.set_xlabel(plain(x))
        for axes in self.axes[::columns]:
            axes.set_ylabel(plain(y))

    def key(self, entries: Mapping[str, Artist]) -> None:
        """A legend under the panels, in as many columns as fit."""
        names, columns = [plain(name, _LEGEND_LINE, lines=3) for name in entries], len(entries)
        while columns:
            legend = self.legend(list(entries.values()), names, loc="outside lower center", ncols=columns)
            width, height = np.divide(legend.get_window_extent().size, self.dpi)
            if columns == 1 or width <= _WIDTH - 0.3:
                self.set_figheight(self.get_figheight() + height)
                return
            legend.remove()
            columns = max(1, min(columns - 1, math.ceil(columns * _WIDTH / width)))

    def note(self, sentence: str) -> Self:
        """Add to the caption, once."""
        if sentence not in self.caption:
            self.caption = f"{self.caption} {sentence}"
        return self

    def curve(self, axes: Axes, x: ArrayLike, y: Array, colour: str, **style: Any) -> None:
        """A line, with a triangle on the edge of the panel where it first goes off to infinity."""
        axes.plot(x, finite(y), color=colour, **style)
        for edge, marker, beyond in (1, "^", y > _LARGEST_DRAWN), (0, "v", y < -_LARGEST_DRAWN):
            if beyond.any():
                place = np.asarray(x)[np.argmax(beyond)]
                axes.plot(place, edge, marker, color=colour, transform=axes.get_xaxis_transform(), clip_on=False)
                self.note("A triangle on the edge marks where a line goes to infinity.")

    def svg(self) -> str:
        text = io.StringIO()
        with _house_style():
            self.savefig(text, format="svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
        return text.getvalue()

    def _repr_svg_(self) -> str:
        return self.svg()


def plotter(draw: Callable[P, Plot]) -> Callable[P, Plot]:
    """Draw in our style, whatever the user's matplotlibrc says: `text.usetex` would hand names to LaTeX."""

    @functools.wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> Plot:
        with _house_style(), np.errstate(invalid="ignore", over="ignore"):
            return draw(*args, **kwargs)

    return in_style


@contextmanager
def _house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # Text stays text in an SVG, so the reader's fonts draw whatever matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _columns(panels: int) -> int:
    return 2 if panels == 4 else min(panels, 3)


def new_plot(title: str, caption: str) -> Plot:
    plot = Plot(layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06))
    plot.title, plot.caption = title, caption
    return plot


def plain(name: str, width: int = 44, lines: int = 1) -> str:
    """A name on a few short lines, in which matplotlib finds no formula. Names mostly differ at their ends."""
    wrapped = textwrap.wrap(printable(without_folders(name)), width)
    if len(wrapped) > lines:
        rest = " ".join(wrapped[lines - 1 :])
        wrapped[lines - 1 :] = [f"{rest[: width // 2]}…{rest[1 - width // 2 :]}"]
    return "\n".join(wrapped).replace("$", r"\$")


def finite(values: ArrayLike) -> Array:
    """With NaN, which matplotlib leaves out, in place of whatever it cannot draw."""
    return np.where(np.abs(values) <= _LARGEST_DRAWN, values, np.nan)


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def sample(colour: str, **style: Any) -> Line2D:
    """A line for a legend."""
    return Line2D([], [], color=colour, **style)


def line_key(names: Sequence[str]) -> dict[str, Artist]:
    return {name: sample(colour(number), linewidth=2) for number, name in enumerate(names)}


def count_along(axes: Axes, last: float | None = None, first: float = 0) -> None:
    """Make the horizontal axis one of whole numbers."""
    if last is not None:
        axes.set_xlim(first, last)
    space_ticks(axes, integer=True)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda count, _: _short_count(count)))


def count_up(axes: Axes) -> None:
    """The same for the vertical axis."""
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda count, _: _short_count(count)))


def space_ticks(axes: Axes, *, integer: bool = False) -> None:
    """Leave room for long numbers on the horizontal axis."""
    gaps = 3 + 6 // _columns(len(axes.figure.axes)) ** 2
    axes.xaxis.set_major_locator(MaxNLocator(gaps + integer, integer=integer, steps=[1, 2, 5, 10], min_n_ticks=1))


def _short_count(count: float) -> str:
    size, unit = (1e6, "M") if count >= 1e6 else (1e3, "k") if count >= 1e5 and count % 1e3 == 0 else (1, "")
    return f"{count / size:,.9g}{unit}"
