"""Charts as inline SVG. Their labels are text, so the browser supplies Chinese fonts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from baobian.report.page import environment

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 34, 28, 46  # room around the plot, for its labels


@dataclass(frozen=True)
class Axis:
    """A scale from `low` to `high`, with a label at each of its `ticks`."""

    title: str
    low: float
    high: float
    ticks: Mapping[float, str]

    @classmethod
    def of_shares(cls, title: str, low: float = 0.0, high: float = 1.0) -> "Axis":
        """An axis in per cent that covers `low` to `high` in round steps.

        >>> list(Axis.of_shares("", high=0.17).ticks.values())
        ['0%', '5%', '10%', '15%', '20%']
        """
        return cls._covering(title, low, high, smallest_step=0.01, style=".0%")

    @classmethod
    def of_counts(cls, title: str, high: float) -> "Axis":
        """An axis of whole numbers that covers 0 to `high` in round steps."""
        return cls._covering(title, 0, high, smallest_step=1, style=",.0f")

    @classmethod
    def of_names(cls, title: str, names: Sequence[str], most: int = 6) -> "Axis":
        """An axis on which `names` stand at 0, 1, 2..., with at most `most` written out."""
        ticks = list(enumerate(names))[:: max(1, math.ceil(len(names) / most))]
        return cls(title, -0.5, len(names) - 0.5, dict(ticks))

    @classmethod
    def _covering(
        cls, title: str, low: float, high: float, smallest_step: float, style: str
    ) -> "Axis":
        rough = max((high - low) / 5, smallest_step)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough * (1 - 1e-9))
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        ticks = {n * step: format(n * step, style) for n in range(first, last + 1)}
        return cls(title, first * step, last * step, ticks)

    def share(self, value: float) -> float:
        """Return how far along the axis `value` lies, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


@dataclass(frozen=True)
class Series:
    """A line, shaded between `low` and `high` if they are given. Named ones make the legend."""

    x: Sequence[float]
    y: Sequence[float]
    name: str = ""
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    dots: bool = False
    notes: Sequence[str] = ()  # what each dot says under the pointer
    links: Sequence[Markup] = ()  # for each dot, the attributes that `opens` gives
    flagged: Sequence[int] = ()  # the points to ring
    doubtful: Sequence[int] = ()  # hollow dots, which the line and its shading pass by
    reference: bool = False  # dashed and grey

    def joined(self, values: Sequence[float]) -> list[float]:
        return [value for at, value in enumerate(values) if at not in self.doubtful]


@dataclass(frozen=True)
class Bar:
    height: float
    expected: float  # drawn as a dash across it
    note: str
    link: Markup
    flagged: bool


@dataclass(frozen=True)
class _Plot:
    """Where values fall in the picture."""

    x_axis: Axis
    y_axis: Axis
    width: int
    height: int

    def x(self, value: float) -> float:
        return round(_LEFT + self.x_axis.share(value) * (self.width - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        span = self.height - _TOP - _BOTTOM
        return round(_TOP + (1 - self.y_axis.share(value)) * span, 1)

    def line(self, series: Series, ys: Sequence[float], direction: int = 1) -> str:
        pairs = list(zip(series.joined(series.x), series.joined(ys), strict=True))[::direction]
        return " ".join(dict.fromkeys(f"{self.x(x)},{self.y(y)}" for x, y in pairs))

    def band(self, series: Series) -> str:
        return f"{self.line(series, series.high)} {self.line(series, series.low, -1)}"


def line_chart(
    series: Sequence[Series], x: Axis, y: Axis, *, title: str, width: int = 440, height: int = 320
) -> Markup:
    """Draw `series` on one pair of axes. `title` describes the chart to screen readers."""
    template = environment().get_template("line_chart.html")
    return Markup(template.render(series=series, plot=_Plot(x, y, width, height), title=title))


def bar_chart(
    bars: Sequence[Bar], x: Axis, y: Axis, *, title: str, width: int = 440, height: int = 200
) -> Markup:
    """Draw `bars` at 0, 1, 2... of an axis of names."""
    template = environment().get_template("bar_chart.html")
    return Markup(template.render(bars=bars, plot=_Plot(x, y, width, height), title=title))
