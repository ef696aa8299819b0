"""Drawing PowerPoint slides: text that fits, tables, and charts that can be edited.

Lengths are in points. Fonts and colours are the theme's, so a company's own can replace them.
"""

import io
import math
import re
import tempfile
import unicodedata
from collections.abc import Sequence
from contextvars import Context
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from baobian.explanation import Language
from baobian.tables import Sheet, write_workbook
from baobian.tables.seal import seal

INK, MUTED, WASH = MSO_THEME_COLOR.TEXT_1, MSO_THEME_COLOR.TEXT_2, MSO_THEME_COLOR.BACKGROUND_2
ACCENT, BAD, GOOD = MSO_THEME_COLOR.ACCENT_1, MSO_THEME_COLOR.ACCENT_2, MSO_THEME_COLOR.ACCENT_3
FAINT = MSO_THEME_COLOR.ACCENT_4
# python-pptx's theme, given the report's colours and a Chinese font that is not 宋体.
_THEME = {
    'sysClr val="windowText" lastClr="000000"': 'srgbClr val="1D2733"',
    **{"1F497D": "5B6877", "EEECE1": "F4F6F8", "4F81BD": "1F5F9E"},
    **{"C0504D": "B5432F", "9BBB59": "23795A", "8064A2": "B4BEC9"},
    **{"Calibri": "Arial", "宋体": "微软雅黑", 'ea typeface=""': 'ea typeface="微软雅黑"'},
}
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_PLOT_PLACE = (
    f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/>'
    '<c:xMode val="edge"/><c:yMode val="edge"/><c:x val="{x}"/><c:y val="{y}"/>'
    '<c:w val="{w}"/><c:h val="{h}"/></c:manualLayout></c:layout>'
)
_CUTS = (
    (r"(“[^“”]{16,})[^“”]{4}”", r"\1…”"),
    (r"^(.*(?:。|\.(?= )))(?![^“]*”).+", r"\1"),
    (r"[\d.,]*.{3}$", "…"),  # with no half of a number left
)
_NOT_FOR_XML = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")

LEFT, TOP, WIDTH, HEIGHT = 40, 92, 880, 396  # a slide's body
_TITLE, _NOTE = (LEFT, 18, WIDTH, 70), (LEFT, 494, WIDTH - 50, 42)
_PAD, _MARGIN, _LEADING, _ROOMIEST_ROW = 5, 10, 1.3, 112
_SMALLEST_SCALE, _LONGEST_TEXT = 0.8, 600
_BARS_WIDTH, _NAMES_WIDTH, _LEGEND_HEIGHT = 480, 220, 26

Box = tuple[float, float, float, float]  # left, top, width, height
Series = Sequence[tuple[str, Sequence[Any]]]  # each one's name and values


@dataclass
class Text:
    """A paragraph."""

    words: str
    size: float = 14
    colour: MSO_THEME_COLOR = INK
    bold: bool = False
    space_before: float = 0

    def __post_init__(self) -> None:
        self.words = _NOT_FOR_XML.sub(" ", self.words[:_LONGEST_TEXT]).strip()

    def lines(self, width: float) -> int:
        """Estimate generously, since the reader's fonts are unknown."""
        narrow = [x for x in self.words if unicodedata.east_asian_width(x) == "Na"]
        ems = len(self.words) - sum(0.2 if x.isupper() else 0.45 for x in narrow)
        return math.ceil(ems / max((width - 2 * _MARGIN) / self.size - 1, 1))

    def shorten(self) -> None:
        """Cut a long name or quote; failing that the last sentence, or else the end."""
        for pattern, stump in _CUTS:
            self.words, cuts = re.subn(pattern, stump, self.words, count=1)
            if cuts:
                return


Cell = list[Text]


class Deck:
    """Slides at 16:9. What is drawn goes on the one that was added last."""

    def __init__(self, title: str, lang: Language) -> None:
        self._file: Any = Presentation()
        self._lang = "zh-CN" if lang == "zh" else "en-US"
        about = self._file.core_properties
        about.title, about.comments, about.last_modified_by = title, "", "baobian"
        about.created = about.modified = datetime.now(UTC)
        self._file.slide_width, self._file.slide_height = Pt(960), Pt(540)
        del self._file.element.sldSz.attrib["type"]
        master = self._file.slide_master
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        for old, new in _THEME.items():
            theme.blob = theme.blob.replace(old.encode(), new.encode())
        for layout in list(master.slide_layouts):
            if layout.name not in ("Title and Content", "Title Only"):
                master.slide_layouts.remove(layout)
        footer = [(LEFT, 502, 200, 24), (280, 502, 400, 24), (870, 502, 50, 24)]
        boxes = [_TITLE, (LEFT, TOP, WIDTH, HEIGHT), *footer]
        for shape, box in zip(master.placeholders, boxes, strict=True):
            shape.left, shape.top, shape.width, shape.height = map(Pt, box)
        (style,) = master.element.xpath("//p:titleStyle/a:lvl1pPr")
        style.set("algn", "l")
        style[-1].attrib.update({"sz": "2600", "b": "1"})

    def slide(self, title: str, note: str = "", size: float = 26, box: Box = _TITLE) -> None:
        layout = self._file.slide_layouts.get_by_name("Title Only")
        self._shapes = self._file.slides.add_slide(layout).shapes
        heading = self._shapes.title
        if box != _TITLE:
            heading.left, heading.top, heading.width, heading.height = map(Pt, box)
        self._write(heading.text_frame, [Text(title, size, bold=True)], box)
        self._shapes.element.append(deepcopy(layout.placeholders[-1].element))  # its number
        if note:
            self.text([Text(note, 11, MUTED)], _NOTE)

    def text(self, cell: Cell, box: Box) -> None:
        self._write(self._shapes.add_textbox(*map(Pt, box)).text_frame, cell, box)

    def table(
        self, rows: list[list[Cell]], widths: list[float], box: Box, *, even: bool = False
    ) -> float:
        """Draw striped rows, and return their height in all."""
        heights = _fit(rows, widths, box[3], even=even)
        spare = (box[3] - sum(heights)) / len(rows)
        heights = [max(each, min(each + spare, _ROOMIEST_ROW)) for each in heights]
        table = self._shapes.add_table(len(rows), len(widths), *map(Pt, box)).table
        table.first_row = False
        table._tbl.tblPr[0].text = _NO_TABLE_STYLE
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        for at, row in enumerate(table.rows):
            row.height = Pt(heights[at])
            for cell, texts in zip(row.cells, rows[at], strict=True):
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                cell.margin_left = cell.margin_right = Pt(_MARGIN)
                self._paragraphs(cell.text_frame, texts)
                if at % 2 == 0:
                    _paint(cell.fill, WASH)
        return sum(heights)

    def bars(self, names: list[str], series: Series, beside: list[Cell], form: str) -> None:
        """Draw a bar of each series for each name, and level with them, the cells `beside`."""
        legend, width = _LEGEND_HEIGHT * (len(series) > 1), WIDTH - _BARS_WIDTH
        box = (LEFT + _BARS_WIDTH, TOP + legend, width, HEIGHT - legend)
        height = legend + self.table([[cell] for cell in beside], [width], box, even=True)
        kind = XL_CHART_TYPE.BAR_CLUSTERED
        chart = self._chart(kind, names, series, (LEFT, TOP, _BARS_WIDTH, height), form)
        chart.category_axis.reverse_order = True
        chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
        chart.value_axis.maximum_scale = 1.25 * max(max(values) for _, values in series) or 1
        chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 70, False
        for drawn, colour in zip(chart.series, (ACCENT, FAINT), strict=False):
            _paint(drawn.format.fill, colour)
            drawn.data_labels.show_value = True
        # python-pptx cannot place the plot, which has to be as high as the table.
        x, y = _NAMES_WIDTH / _BARS_WIDTH, legend / height
        place = parse_xml(_PLOT_PLACE.format(x=x, y=y, w=1 - x, h=1 - y))
        chart.element.chart.plotArea.insert(0, place)

    def line(self, names: list[str], series: Series, box: Box) -> None:
        """Draw shares as a line, with a gap at each None. A second series marks points on it."""
        chart = self._chart(XL_CHART_TYPE.LINE_MARKERS, names, series, box, "0.0%")
        shares = chart.value_axis
        shares.tick_labels.number_format, shares.major_tick_mark = "0%", XL_TICK_MARK.NONE
        if max(filter(None, series[0][1]), default=1) > 0.8:
            shares.maximum_scale = 1
        shares.format.line.fill.background()
        _paint(shares.major_gridlines.format.line.fill, WASH)
        for drawn, colour, size in zip(chart.series, (ACCENT, BAD), (5, 11), strict=False):
            drawn.marker.style, drawn.marker.size = XL_MARKER_STYLE.CIRCLE, size
            drawn.smooth, drawn.format.line.width = False, Pt(2)
            for part in (drawn.format.line, drawn.marker.format, drawn.marker.format.line):
                _paint(part.fill, colour)

    def sealed(self) -> bytes:
        """Return the file, with the seal by which `refuse_losing_work` knows it."""
        self._file.save(archive := io.BytesIO())
        seal(archive)
        return archive.getvalue()

    def _chart(self, kind: Any, names: list[str], series: Series, box: Box, form: str) -> Any:
        data = _ChartData(form)
        data.categories = list(map(_label, names))
        for name, values in series:
            data.add_series(_label(name), values)
        chart = self._shapes.add_chart(kind, *map(Pt, box), data).chart
        chart.font.size, chart.has_title, chart.has_legend = Pt(13), False, len(series) > 1
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        chart.value_axis.minimum_scale, chart.category_axis.major_tick_mark = 0, XL_TICK_MARK.NONE
        _paint(chart.category_axis.format.line.fill, FAINT)
        return chart

    def _write(self, frame: Any, cell: Cell, box: Box) -> None:
        _fit([[cell]], [box[2]], box[3])
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.margin_left = frame.margin_right = Pt(_MARGIN)
        self._paragraphs(frame, cell)

    def _paragraphs(self, frame: Any, cell: Cell) -> None:
        for at, text in enumerate(text for text in cell if text.words):
            paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
            paragraph.line_spacing = Pt(text.size * _LEADING)
            paragraph.space_before = Pt(text.space_before if at else 0)
            run = paragraph.add_run()
            run.text, run.font.size, run.font.bold = text.words, Pt(text.size), text.bold
            run.font.color.theme_color = text.colour
            run.font._element.set("lang", self._lang)


class _ChartData(CategoryChartData):
    """python-pptx's own workbook would hold a name that begins with = as a formula."""

    @property
    def xlsx_blob(self) -> bytes:
        columns = [" ", *(series.name for series in self)]
        rows = zip((x.label for x in self.categories), *(x.values for x in self), strict=True)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "chart.xlsx")
            # In a context of its own, so that no `together` holds the file back.
            Context().run(write_workbook, path, [Sheet("Sheet1", columns, rows)])
            return path.read_bytes()


def _fit(
    rows: list[list[Cell]], widths: list[float], height: float, *, even: bool = False
) -> list[float]:
    """Shrink the text a little, then shorten the longest, until it fits. Return rows' heights."""
    scale = 1.0
    while True:
        heights = [max(map(_height, row, widths)) for row in rows]
        heights = [max(heights)] * len(rows) if even else heights
        texts = [(x, w) for row in rows for cell, w in zip(row, widths, strict=True) for x in cell]
        longest = max(texts, key=lambda each: (each[0].lines(each[1]), each[0].size))[0]
        if sum(heights) <= height or len(longest.words) < 4:
            return heights
        if (scale := scale * 0.95) < _SMALLEST_SCALE:
            longest.shorten()
            continue
        for text, _ in texts:
            text.size = round(text.size * 0.95 * 2) / 2


def _height(cell: Cell, width: float) -> float:
    return 2 * _PAD + sum(x.lines(width) * x.size * _LEADING + x.space_before for x in cell)


def _label(name: str) -> str:
    """Shorten a name to one line beside a chart's axis."""
    text = Text(name, 13)
    while text.lines(_NAMES_WIDTH + 2 * _MARGIN) > 1:
        text.shorten()
    return text.words


def _paint(fill: Any, colour: MSO_THEME_COLOR) -> None:
    fill.solid()
    fill.fore_color.theme_color = colour
