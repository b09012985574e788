"""Turn a figure into pixels quickly, by drawing its axes, ticks and legend once and reusing them.

Every frame starts from the figure as its author left it. What ``draw`` plots, and the titles, are painted
over a background. Any other change that it makes picks the background, which is drawn if it is new.
"""

import base64
import io
import itertools
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.table import Table
from matplotlib.text import Text
from PIL import Image

from helpers.display import _legend, _limits
from helpers.display._layout import Layout, ticks_remembered
from helpers.display._replay import Replay
from helpers.display._snapshot import Snapshot
from helpers.display._style import styled

SCREEN_DPI = 96
SHARPNESS = 2  # picture pixels per screen pixel, for high-resolution screens
BACKGROUNDS = 8  # how many are kept, at up to 4 MB each
OVERHANG = 12 * SHARPNESS  # pixels by which a label may leave its panel before room is made for it


class Canvas:
    """A figure's pixels. ``size`` is its (width, height) on the screen."""

    def __init__(self, figure: Figure) -> None:
        if not isinstance(figure, Figure):
            raise ValueError(
                f"Pass the figure first, as in show(fig, 'What it shows.'), not {type(figure).__name__}."
            )
        pyplot.close(figure)  # if pyplot made it, Jupyter would display it a second time
        self.figure: Any = figure
        self.size = [round(inches * SCREEN_DPI) for inches in figure.get_size_inches()]
        self.panels: list[Any] = [ax for ax in figure.axes if not _is_colour_bar(ax)]
        self.backgrounds: OrderedDict[Hashable, Any] = OrderedDict()
        self.replay = Replay()
        self.layout: Layout | None = None
        self.snapshot = Snapshot(figure)
        self.agg = FigureCanvasAgg(figure)
        self.manager = FigureManagerBase(self.agg, 0)
        self.snapshot.restore()

    @contextmanager
    def still(self) -> Iterator[None]:
        """Paint the figure as it is."""
        with self._borrowed():
            for ax in self.panels:
                if any(map(any, getattr(ax, "open_ends", {}).values())):
                    _limits.follow(ax, _extents(ax))
            _legend.add(self.figure)
            self.agg.draw()
            yield

    @contextmanager
    def frame(self, draw: Callable[..., object]) -> Iterator[None]:
        """Paint the figure after ``draw(*panels)``, and undo all that it did when the block ends."""
        with self._borrowed():
            fixed = {ax: _extents(ax) for ax in self.panels}
            before = {ax: list(ax._children) for ax in self.panels}
            for mark in itertools.chain(*before.values()):
                mark.stale = False
            with _current(self.manager):
                draw(*self.panels)
            panels = [ax for ax in self.figure.axes if not _is_colour_bar(ax)]
            for ax in panels:
                if any(mark.stale or mark.axes is None for mark in before.get(ax, [])):
                    _limits.measure_again(ax)
                for name, axis in ax._axis_map.items():
                    if id(axis.get_major_locator()) not in self.snapshot.known:
                        _limits.make_room_for_ticks(ax, name)
            for ax in panels:
                _limits.follow(ax, fixed.get(ax, {}))
            self._paint([ax for ax in panels if ax.get_visible()])
            yield

    def jpeg(self) -> bytes:
        """The pixels in the format that is quickest to make, for a moving picture."""
        return self._encode(self._image(), "JPEG", quality=85)

    def png(self) -> str:
        """The pixels without loss, as the text that a notebook stores."""
        return base64.b64encode(self._encode(self._image().convert("RGB"), "PNG")).decode()

    def forget(self) -> None:
        """Drop all that was kept from earlier frames."""
        self.backgrounds.clear()
        self.replay.kept.clear()

    @contextmanager
    def _borrowed(self) -> Iterator[None]:
        """Set the figure up for painting, and give it back as it was."""
        figure = self.figure
        if self.snapshot.changed():  # by a later cell, whose work must not be undone
            self.snapshot, self.layout = Snapshot(figure), None
            self.forget()
        try:
            figure.set_canvas(self.agg)
            figure.set_dpi(SCREEN_DPI * SHARPNESS)
            on_a_grid = all(ax.get_subplotspec() and not _is_colour_bar(ax) for ax in figure.axes)
            if figure.get_layout_engine() is None and figure.axes and on_a_grid:
                figure.set_layout_engine("constrained")  # or a student's own figure would lose its labels
            with styled(figure):
                yield
        finally:
            self.snapshot.restore()

    def _paint(self, panels: list[Any]) -> None:
        moving = [artist for ax in panels for artist in self._moving(ax)]
        if self._can_layer(panels):
            places = {ax: ax.get_position(original=True) for ax in self.figure.axes}
            self._lay_background(panels, moving)
            if not any(map(_overhangs, moving)):
                for artist in moving:
                    self.figure.draw_artist(artist)
                return
            for ax, place in places.items():  # start the layout afresh
                ax._set_position(place)
        _legend.add(self.figure)
        self.agg.draw()

    def _can_layer(self, panels: list[Any]) -> bool:
        """Whether the data can be painted last, because nothing else lies over a panel."""
        figure = self.figure
        headings = {figure._suptitle, figure._supxlabel, figure._supylabel}
        loose = set(figure.get_children()) - {figure.patch, *figure.axes, *headings}
        loose -= {legend for legend in figure.legends if legend._outside_loc}
        return not loose and all(ax.name == "rectilinear" and ax.get_subplotspec() for ax in panels)

    def _moving(self, ax: Any) -> list[Any]:
        """What is painted on each frame, from the bottom up: the new marks, and all that lies over them."""
        new = {mark for mark in ax._children if id(mark) not in self.snapshot.known}
        under = {ax.patch}
        for axis in ax.xaxis, ax.yaxis:  # ticks lie outside the panel, and are slow to draw
            if not (ax.axison and (axis._major_tick_kw["gridOn"] or axis._minor_tick_kw["gridOn"])):
                under.add(axis)
        if not (ax.axison and ax.get_frame_on()):
            under.update(ax.spines.values())
        layers = sorted((a for a in ax.get_children() if a not in under), key=Artist.get_zorder)
        if not ax.patch.get_visible():  # a twin lies over another panel's marks
            return layers
        always = {*new, *_titles(ax), ax.get_legend()}
        return list(itertools.dropwhile(lambda artist: artist not in always, layers))

    def _plan(self, panels: list[Any], moving: list[Any]) -> Hashable:
        """All that the background depends on, but for the limits and the look of the legend's samples."""
        ignored = [artist for artist in moving if id(artist) not in self.snapshot.known]
        facts: list[Hashable] = [*_legend.entries(self.figure)]
        painted = set(moving)
        for ax in panels:
            facts += [id(a) for a in ax.get_children() if a not in painted and id(a) in self.snapshot.known]
            facts += [
                (t.get_position(), t.get_text() and round(t.get_window_extent().height, 6))
                for t in _titles(ax)
            ]
            ignored += [ax._children, ax.containers, ax._get_lines, ax._get_patches_for_fill, *_titles(ax)]
            ignored += [ax.dataLim, ax.dataLim.get_points(), ax.dataLim._minpos]
            ignored += [
                ax.viewLim,
                ax.viewLim.get_points(),
                ax._mouseover_set._od,
            ]  # each image joins that set
        return tuple(facts), self.snapshot.difference(ignored)

    def _lay_background(self, panels: list[Any], moving: list[Any]) -> None:
        limits = [ax.viewLim.get_points().tobytes() for ax in panels]
        plan, looks = self._plan(panels, moving), tuple(_legend.looks(self.figure))
        scenery = plan, looks, *limits
        if scenery not in self.backgrounds:
            self.backgrounds[scenery] = self._draw_background(panels, moving, plan, looks)
        self.backgrounds.move_to_end(scenery)
        pixels, places = self.backgrounds[scenery]
        if len(self.backgrounds) > BACKGROUNDS:
            self.backgrounds.popitem(last=False)
        self.agg.restore_region(pixels)
        for ax, (position, limits, titles) in zip(panels, places):
            ax._set_position(position, "active")
            ax.viewLim.set_points(limits.copy())  # an equal aspect may have widened them
            for title, place in zip(_titles(ax), titles):
                title.set_position(place)

    def _draw_background(
        self, panels: list[Any], moving: list[Any], plan: Hashable, looks: Hashable
    ) -> tuple[Any, list[Any]]:
        # The layout must not depend on the marks, or it would depend on which frame was drawn first.
        marks = {mark for ax in panels for mark in (*ax._children, ax.get_legend())}
        new = [a for a in moving if a in marks and a.get_in_layout() and id(a) not in self.snapshot.known]
        _legend.add(self.figure)
        for artist in new:
            artist.set_in_layout(False)
        for artist in moving:
            artist.set_animated(True)  # which leaves it out of the drawing
        with ticks_remembered(self.figure), self.replay.reusing(self.figure, plan, looks):
            if self.layout is None:
                self.agg.draw()
                self.layout = Layout(self.figure, plan)
            else:
                self.layout.draw(plan)
        for artist in new:
            artist.set_in_layout(True)
        for artist in moving:
            artist.set_animated(False)
        places = [
            (ax.get_position(), ax.viewLim.get_points().copy(), [t.get_position() for t in _titles(ax)])
            for ax in panels
        ]
        return self.agg.copy_from_bbox(self.figure.bbox), places

    def _image(self) -> Image.Image:
        return Image.frombuffer(
            "RGBX", self.agg.buffer_rgba().shape[1::-1], self.agg.buffer_rgba(), "raw", "RGBX", 0, 1
        )

    @staticmethod
    def _encode(image: Image.Image, kind: str, **settings: int) -> bytes:
        buffer = io.BytesIO()
        image.save(buffer, kind, **settings)
        return buffer.getvalue()


@contextmanager
def _current(manager: FigureManagerBase) -> Iterator[None]:
    """Make this pyplot's only figure, so that ``plt.title`` reaches it and not one of the student's."""
    theirs, Gcf.figs = Gcf.figs, OrderedDict({0: manager})
    try:
        yield
    finally:
        Gcf.figs = theirs


def _extents(ax: Any) -> dict[str, tuple[float, float]]:
    return {name: _limits.extent(ax, name) for name in "xy"}


def _is_colour_bar(ax: Any) -> bool:
    return hasattr(ax, "_colorbar")


def _titles(ax: Any) -> list[Text]:
    return [ax.title, ax._left_title, ax._right_title]


def _overhangs(artist: Any) -> bool:
    """Whether a label or legend sticks so far out of its panel that the layout must make room."""
    ax = artist.axes
    if not isinstance(artist, Text | Legend | Table) or artist in _titles(ax):
        return False
    box, room = artist.get_tightbbox(), ax.bbox.padded(OVERHANG)
    return bool(box and box.width > 0 and not (room.contains(*box.min) and room.contains(*box.max)))
