"""What all plots share: their look, their layout, and users' names as plain text."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from gamesim.arrays import Array
from gamesim.text import printable, without_folders

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c6d31")
INK, GREY, FAINT = "#24292f", "#6e7781", "#d0d7de"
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


@contextmanager
def own_style() -> Iterator[None]:
    """Draw in our style, whatever the user's matplotlibrc says: `text.usetex` would hand names to LaTeX."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(), np.errstate(all="ignore"):
        # Text stays text in an SVG, so the reader's fonts draw whatever matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Plot(Figure):
    """A matplotlib figure that pyplot knows nothing of, with the title and caption that a report puts around it."""

    def __init__(self, title: str, caption: str) -> None:
        super().__init__(layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06))
        self.title, self.caption, self._columns = title, caption, 1

    def panels(self, titles: Sequence[str] = ("",), height: float = 3.0, **sharing: bool) -> list[Axes]:
        """Axes in rows of up to three."""
        self._columns = 2 if len(titles) == 4 else min(len(titles), 3)
        rows = math.ceil(len(titles) / self._columns)
        self.set_size_inches(_WIDTH, height if rows == 1 else 0.75 * height * rows)
        for number, title in enumerate(titles):
            axes = self.add_subplot(rows, self._columns, number + 1, **{key: self.axes[0] for key in sharing if number})
            axes.set_title(plain(title, 96 // self._columns, lines=3))
            axes.tick_params(labelleft="sharey" not in sharing or number % self._columns == 0)
        return self.axes

    def labelled(self, x: str, y: str, entries: Mapping[str, Artist]) -> Self:
        """Name the axes once for each row and column of panels, and put a legend under them in the columns that fit."""
        for axes in self.axes[-self._columns :]:
            axes.set_xlabel(plain(x))
        for axes in self.axes[:: self._columns]:
            axes.set_ylabel(plain(y))
        names, columns = [plain(name, _LEGEND_LINE, lines=3) for name in entries], len(entries)
        while columns:
            legend = self.legend(list(entries.values()), names, loc="outside lower center", ncols=columns)
            width, height = np.divide(legend.get_window_extent().size, self.dpi)
            if columns == 1 or width <= _WIDTH - 0.3:
                self.set_figheight(self.get_figheight() + height)
                break
            legend.remove()
            columns = min(columns - 1, math.ceil(columns * _WIDTH / width))
        return self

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

    def tick(self, axis: Axis, *, counts: bool = True) -> None:
        """Leave room for long numbers between the ticks, which by default are counts."""
        gaps: Any = 3 + 6 // self._columns**2 + counts if axis is axis.axes.xaxis else "auto"
        axis.set_major_locator(MaxNLocator(gaps, integer=counts, steps=[1, 2, 5, 10], min_n_ticks=1))
        if counts:
            axis.set_major_formatter(lambda count, _: _short_count(count))

    def span_rounds(self, axes: Axes, last: float, first: float = 0) -> None:
        axes.set_xlim(first, last)
        self.tick(axes.xaxis)

    @own_style()
    def svg(self) -> str:
        text = io.StringIO()
        self.savefig(text, format="svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
        return text.getvalue()

    _repr_svg_ = svg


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


def coloured_lines(names: Sequence[str]) -> dict[str, Artist]:
    """The entries of a legend."""
    return {name: Line2D([], [], color=colour(number), linewidth=2) for number, name in enumerate(names)}


def _short_count(count: float) -> str:
    size, unit = (1e6, "M") if count >= 1e6 else (1e3, "k") if count >= 1e5 and count % 1e3 == 0 else (1, "")
    return f"{count / size:,.9g}{unit}"
