import gc
import io
import subprocess
import sys
import weakref
from contextlib import nullcontext

import matplotlib as mpl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot as plt
from PIL import Image

from helpers import display
from helpers.display._canvas import Canvas
from helpers.display._replay import Replay
from helpers.display._summaries import coverage, summarise
from helpers.plots import boundary, panels, plain, scatter_classes

X = np.linspace(0, 1, 20)
MARKS = {
    "line": lambda ax, y: ax.plot(X, y),
    "scatter": lambda ax, y: ax.scatter(X, y),
    "bars": lambda ax, y: ax.bar(X, y),
    "area": lambda ax, y: ax.fill_between(X, y),
    "stairs": lambda ax, y: ax.stairs(y),
    "error bars": lambda ax, y: ax.errorbar(X, X, y),
    "image": lambda ax, y: ax.imshow(np.outer(y, X)),
    "mesh": lambda ax, y: ax.pcolormesh(np.outer(y, X)),
    "contours": lambda ax, y: ax.contour(np.outer(y, X), [0.3]),
}


@pytest.mark.parametrize("mark", MARKS)
def test_summaries_notice_one_percent_and_ignore_rounding(mark):
    def summary(y):
        figure, ax = panels()
        MARKS[mark](ax, y)
        return summarise(figure)

    assert summary(X**2) == summary(X**2 + 1e-12)
    assert summary(X**2) not in (summary(1.01 * X**2), summary(X[::-1] ** 2))


def explorer(draw, figure=None):
    figure = figure or panels(xlim=(0, 1), ylim=(0, 1))[0]
    return display.Explorer(figure, draw, "alt", {"power": display.slider(1, 5, start=2)})


def pixels(widget):
    return np.asarray(Image.open(io.BytesIO(widget.picture.value)))


def curve(ax, power):
    ax.plot(X, X**power, label="curve")
    ax.bar(0.5, 1 / power, 0.1)
    ax.set_title(f"power {power}")


def test_frames_leave_no_trace_and_are_sharp():
    widget = explorer(curve)
    first = pixels(widget)
    widget.controls["power"].value = 5
    assert (pixels(widget) != first).any()
    widget.controls["power"].value = 2
    assert (pixels(widget) == first).all()
    assert first.shape[1] == 2 * int(widget.picture.layout.width.removesuffix("px"))
    assert not widget.canvas.panels[0].lines  # so running the cell again starts clean


def test_limits_set_while_drawing_reach_the_picture():
    def zoom(ax, power):
        ax.set_xlim(0, power)

    widget = explorer(zoom)
    first = pixels(widget)
    widget.controls["power"].value = 5
    assert (pixels(widget) != first).any()


def test_later_cells_cannot_disturb_a_slider():
    notebook = {"X": X}
    exec("def f(p): return X**p\ndef draw(ax, power): ax.plot(X, f(power))", notebook)
    widget = explorer(notebook["draw"])
    notebook.update(X=None, f=None)
    widget.controls["power"].value = 3
    assert widget.problem.value == ""


def test_an_error_is_shown_as_text_and_then_cleared():
    def fragile(ax, power):
        if power == 5:
            raise ValueError("<b>too high</b>")

    widget = explorer(fragile)
    widget.controls["power"].value = 5
    assert "&lt;b&gt;too high" in widget.problem.value
    widget.controls["power"].value = 4
    assert widget.problem.value == ""


@pytest.mark.parametrize("name", [r"$\notmaths$ & <i>", "_hidden", "a$b$c\\$", "two\nlines"])
def test_any_name_is_drawn_as_text(name, monkeypatch):
    shown = []
    monkeypatch.setattr(display, "display", lambda bundle, **details: shown.append((bundle, details)))
    figure, ax = panels(xlabel=plain(name))
    scatter_classes(ax, np.eye(2), [name, "other"])
    display.show(figure, "Two points.")
    with Canvas(figure).still():
        assert len(figure.legends[0].texts) == 2
    assert shown[0][0]["text/plain"].startswith("Two points.\n")
    assert shown[0][1]["metadata"]["image/png"]["alt"] == "Two points."


def painted(canvas):
    return np.array(canvas.agg.buffer_rgba(), dtype=int)


def at(widget, power):
    with widget.frame(power=power):
        return painted(widget.canvas)


def limits(widget, power):
    with widget.frame(power=power):
        return widget.canvas.panels[0].get_xlim(), widget.canvas.panels[0].get_ylim()


CALLS = {
    "suptitle": lambda ax, p: ax.figure.suptitle(f"power {p}"),
    "figure text": lambda ax, p: ax.figure.text(0.5, 0.5, p),
    "ticks": lambda ax, p: ax.set_xticks([0, 1 / p], ["low", "high"]),
    "tick size": lambda ax, p: ax.tick_params(labelsize=4 * p),
    "formatter": lambda ax, p: ax.xaxis.set_major_formatter(lambda x, _: f"{x * p:.1f}"),
    "twin": lambda ax, p: (twin := ax.twinx(), twin.plot(X, p * X), twin.set_ylim(0, 9)),
    "left title": lambda ax, p: ax.set_title(f"power {p}", loc="left"),
    "tall title": lambda ax, p: ax.set_title("line\n" * p + "end"),
    "label": lambda ax, p: ax.set_ylabel(f"power {p}"),
    "colour bar": lambda ax, p: ax.figure.colorbar(ax.scatter(X, X, c=p * X)),
    "legend": lambda ax, p: (ax.plot(X, X**p, label=p), ax.legend()),
    "legend outside": lambda ax, p: ax.legend(ax.lines, ["long " * p], loc=2, bbox_to_anchor=(1, 1)),
    "legend's colour": lambda ax, p: ax.plot(X, X, color=f"C{p}", label="same"),
    "table": lambda ax, p: ax.table([[p]] * 3, loc="top"),
    "text": lambda ax, p: ax.text(0.1 * p, 0.5, "here"),
    "text outside": lambda ax, p: ax.text(1.02, 0.5, "out " * p),
    "old line's data": lambda ax, p: ax.lines[0].set_ydata(X**p),
    "old line's colour": lambda ax, p: ax.lines[0].set_color(f"C{p}"),
    "old line removed": lambda ax, p: p == 2 or ax.lines[0].remove(),
    "under the old line": lambda ax, p: ax.fill_between(X, X ** (1 / p), color="pink"),
    "image": lambda ax, p: ax.imshow(np.eye(p), extent=(0, 1, 0, 1), aspect="auto"),
    "grid": lambda ax, p: (ax.grid(p > 2), ax.bar(0.4, 0.9)),
    "face": lambda ax, p: ax.set_facecolor(str(1 / p)),
    "axis off": lambda ax, p: ax.axis("off" if p > 2 else "on"),
    "spine": lambda ax, p: ax.spines["top"].set_visible(p > 2),
    "scale": lambda ax, p: ax.set(ylim=(0.1, 1), yscale="log" if p > 2 else "linear"),
    "aspect": lambda ax, p: ax.set_aspect(1 / p),
    "inverted": lambda ax, p: p == 2 or ax.invert_yaxis(),
    "inset": lambda ax, p: ax.inset_axes((0.1, 0.5, 0.3, 0.3)).plot(X, X**p),
    "clear": lambda ax, p: (ax.clear(), ax.plot(X, X**p), ax.set(xlim=(0, 1), ylim=(0, 1))),
}


@pytest.mark.parametrize("call", CALLS)
def test_any_call_gives_the_picture_that_matplotlib_draws_from_scratch(call):
    def start():
        figure, ax = panels(width=3, height=2, xlim=(0, 1), ylim=(0, 1))
        ax.plot(X, 1 - X)
        return figure, ax

    widget = explorer(lambda ax, power: CALLS[call](ax, power), start()[0])
    expected = {}
    for power in 2, 3:
        figure, ax = start()
        CALLS[call](ax, power)
        canvas = Canvas(figure)
        with canvas.still():
            expected[power] = painted(canvas)
    assert (expected[2] != expected[3]).any()
    for power in 3, 2, 3:
        assert np.abs(at(widget, power) - expected[power]).max() <= 2
    assert len(widget.canvas.figure.axes) == 1
    assert (
        widget.canvas.panels[0].get_shared_x_axes().get_siblings(widget.canvas.panels[0])
        == widget.canvas.panels
    )


def test_ordinary_frames_share_one_background():
    def draw(ax, power):
        curve(ax, power)
        ax.set(xlabel="x", xticks=[0, 1])
        ax.scatter(X, X / power)
        ax.errorbar(X, X / power, 0.1, label="bars")
        ax.contourf(X, X, np.outer(X, X) * power)
        ax.imshow(np.eye(power), extent=(0, 1, 0, 1), aspect="auto")
        ax.axvline(1 / power)
        ax.annotate("here", (0.5, 1 / power), (0.2, 0.2), arrowprops={})
        boundary(ax, [-1, power, 1])

    widget = explorer(draw)
    for power in 3, 4, 5:
        at(widget, power)
    assert len(widget.canvas.backgrounds) == 1


class TestNewLimits:
    """The opening layout is reused for them, so compare with what matplotlib would do."""

    @staticmethod
    def make(scale="linear", **settings):
        def draw(left, right, power):
            left.plot(power * X, power * (X + 0.1), label="line")
            right.plot(X / power, (X + 0.1) / power)

        return explorer(draw, panels(2, yscale=scale, xlabel="x", ylabel="y", **settings)[0])

    @pytest.mark.parametrize("settings", [{}, {"scale": "log"}, {"title": "title"}, {"aspect": "equal"}])
    def test_labels_stay_inside_the_picture_and_clear_of_each_other(self, settings):
        widget = self.make(**settings)
        for power in 1e-7, 0.0123, 7, 4321, 654_321, 1e9:
            with widget.frame(power=power):
                left, right = (ax.get_tightbbox() for ax in widget.canvas.panels)
                assert 0 <= left.x0 < left.x1 <= right.x0 < right.x1 <= widget.canvas.figure.bbox.x1
                assert max(left.y1, right.y1) <= widget.canvas.figure.bbox.y1

    @pytest.mark.parametrize(
        "prepare",
        [
            lambda ax: None,
            lambda ax: ax.grid(),
            lambda ax: ax.set_title("a title so long that it meets the axis's power of ten", loc="left"),
            lambda ax: ax.spines["bottom"].set_position("zero"),
            lambda ax: ax.figure.align_labels(),
        ],
    )
    def test_an_axis_that_is_repeated_looks_like_one_that_is_worked_out(self, prepare, monkeypatch):
        def pictures():
            def draw(left, right, power):
                left.plot(X, 1e7 * X)
                right.scatter(X, power * X - 1, s=power, label="points")

            figure, axes = panels(2, xlabel="$x_1$", ylabel="y")
            for ax in axes:
                prepare(ax)
            widget = explorer(draw, figure)
            return [at(widget, power) for power in (3, 40, 7, 3.1)]

        ours = pictures()
        monkeypatch.setattr(Replay, "reusing", lambda *_: nullcontext())
        assert np.array_equal(ours, pictures())

    @pytest.mark.parametrize("scale", ["linear", "log"])
    def test_the_picture_is_matplotlibs_for_panels_in_those_places(self, scale, monkeypatch):
        widget = self.make(scale)
        at(widget, 4321)  # its ticks must leave no trace
        monkeypatch.setattr(type(widget.canvas.figure.get_layout_engine()), "execute", None)
        with widget.frame(power=0.03):
            ours, figure = painted(widget.canvas), widget.canvas.figure
            figure.set_layout_engine("none")
            for ax in figure.axes:
                ax.xaxis.reset_ticks(), ax.yaxis.reset_ticks()
            widget.canvas.agg.draw()
            assert np.abs(ours - painted(widget.canvas)).max() <= 2


class TestLimits:
    @settings(max_examples=25)
    @given(st.floats(-6, 6), st.floats(-1e3, 1e3), st.sampled_from(["linear", "log"]))
    def test_data_of_any_size_fill_the_frame(self, size, offset, scale):
        y = 10**size * (offset + X) if scale == "linear" else 10 ** (size * X + offset / 100 + X / 7.3)
        widget = explorer(lambda ax, power: ax.plot(X * power, y), panels(width=3, height=2, yscale=scale)[0])
        with widget.frame():
            for axis in coverage(widget.canvas.figure):
                assert axis.outside == 0 and axis.span > 0.45

    def test_they_move_in_steps_and_forget_the_route(self):
        def make():
            return explorer(lambda ax, power: ax.plot(X, power * X), panels()[0])

        widget = make()
        tops = [limits(widget, power)[1][1] for power in np.geomspace(1.1, 9, 15)]
        assert tops == sorted(tops) and 3 <= len(set(tops)) <= 8
        assert (at(widget, 3.3) == at(make(), 3.3)).all()

    def test_those_that_the_author_set_hold(self):
        def draw(ax, power):
            ax.set_xlim(0.2, 0.7)
            ax.plot(X, 5 + power * X)

        assert limits(explorer(draw, panels(ylim=(-3, 3))[0]), 50) == ((0.2, 0.7), (-3, 3))
        low, high = limits(explorer(draw, panels(ylim=(0, None))[0]), 50)[1]
        assert low == 0 and 55 < high < 70

    @pytest.mark.parametrize("inverted", [False, True])
    @pytest.mark.parametrize(("ylim", "expected"), [((5, None), (5, 9.1)), ((None, -2), (-9.1, -2))])
    def test_one_end_can_be_left_to_the_data(self, ylim, expected, inverted):
        figure, ax = panels(ylim=ylim)
        ax.yaxis.set_inverted(inverted)
        widget = explorer(lambda ax, power: ax.plot(np.sign(expected[0]) * (7 + power * X)), figure)
        assert limits(widget, 2)[1] == pytest.approx(expected[:: -1 if inverted else 1])

    def test_images_and_the_feet_of_bars_stay_flush(self):
        image = explorer(lambda ax, power: ax.imshow(np.eye(power)), panels()[0])
        assert limits(image, 7) == ((-0.5, 6.5), (6.5, -0.5))
        bars = explorer(lambda ax, power: ax.bar(["a", "b"], [1, power]), panels()[0])
        assert limits(bars, 7)[1] == (0, pytest.approx(8.4))

    def test_a_level_counts_on_one_axis_and_a_boundary_on_neither(self):
        def draw(ax, power):
            boundary(ax, [-1000, 1, 1])
            ax.plot(X + 50, X)
            ax.axhline(power)

        (left, right), (low, high) = limits(explorer(draw, panels()[0]), 7)
        assert 49.9 < left < 50 and 51 < right < 51.1 and -1 < low < 0 and 7 < high < 9

    def test_ticks_chosen_while_drawing_are_in_view(self):
        widget = explorer(lambda ax, power: (ax.plot(X, X), ax.set_yticks([0, power])), panels()[0])
        assert 7 < limits(widget, 7)[1][1] < 9

    def test_they_follow_a_line_that_was_plotted_beforehand(self):
        figure, ax = panels()
        (line,) = ax.plot(X, 100 * X)
        widget = explorer(lambda ax, power: line.set_ydata(power * X), figure)
        assert 3 < limits(widget, 3)[1][1] < 4 and 900 < limits(widget, 900)[1][1] < 1100

    @pytest.mark.parametrize("y", [[], [0, 0], [7, 7], [np.nan, np.inf], [1, 1 + 2e-16]])
    def test_flat_or_missing_data_still_get_a_frame(self, y):
        widget = explorer(lambda ax, power: ax.plot(y, y), panels(aspect="equal")[0])
        with widget.frame():
            assert np.ptp(widget.canvas.panels[0].get_ylim()) > 0.01
            assert not any(axis.outside for axis in coverage(widget.canvas.figure))


class TestTheStudentsOwn:
    def test_settings_neither_change_nor_reach_the_course(self):
        def picture():
            figure, ax = panels(title="title")
            ax.plot(X, X, "o-", label="line")
            figure.colorbar(ax.twinx().imshow(np.eye(3), aspect="auto"), label="bar")
            return at(explorer(curve_on_two, figure), 3)

        def curve_on_two(ax, twin, power):
            curve(ax, power)

        usual = picture()
        with plt.style.context(["dark_background", {"font.size": 20, "lines.linewidth": 7}]):
            before = dict(dict.items(mpl.rcParams))
            assert (picture() == usual).all()
            assert dict(dict.items(mpl.rcParams)) == before
        assert panels()[1].plot(X)[0].get_linewidth() == 1.8 != mpl.rcParams["lines.linewidth"]

    def test_pyplot_reaches_the_slider_figure_and_not_theirs(self):
        theirs, ax = plt.subplots()
        widget = explorer(lambda ax, power: plt.title(f"power {power}"))
        assert "power 2" in widget.still["text/plain"]
        assert plt.gcf() is theirs and ax.get_title() == ""
        plt.close(theirs)

    def test_a_figure_comes_back_from_show_as_it_was(self, capsys):
        figure, ax = plt.subplots(dpi=50)
        ax.plot(X, label="line")
        place = ax.get_position().bounds
        display.show(figure, "A line.")
        assert (figure.dpi, figure.legends, figure.get_layout_engine()) == (50, [], None)
        assert ax.get_position().bounds == place

    def test_a_slider_keeps_what_a_later_cell_adds(self):
        widget = explorer(curve)
        (line,) = widget.canvas.panels[0].plot(X, 1 - X)
        widget.controls["power"].value = 3
        assert list(widget.canvas.panels[0].lines) == [line]


@pytest.mark.parametrize("mark", MARKS)
def test_summary_and_coverage_notice_data_outside_the_limits(mark):
    figure, ax = panels()
    MARKS[mark](ax, X**2)
    inside = summarise(figure)
    assert all(axis.outside == 0 and axis.span > 0.9 for axis in coverage(figure))
    ax.set_ylim(min(ax.get_ylim()), np.mean(ax.get_ylim()))
    assert "outside" in summarise(figure) and "outside" not in inside
    assert coverage(figure)[1].outside > 0


def test_coverage_gives_the_shares_worked_by_hand():
    figure, ax = panels(xlim=(0, 10), yscale="log", ylim=(1, 1e4))
    ax.plot([2, 3, 4], [10, 100, 1e5])
    ax.axvline(7)
    assert coverage(figure) == [(0, "x", 0, pytest.approx(0.5)), (0, "y", 1 / 3, pytest.approx(0.75))]


def test_summary_notices_swapped_tick_labels():
    def summary(names):
        figure, ax = panels()
        ax.set_xticks([0, 1], names)
        other, bars = panels()
        bars.bar(names, [1, 2])
        return summarise(figure), summarise(other)

    assert all(first != second for first, second in zip(summary(["a", "b"]), summary(["b", "a"])))


@pytest.mark.parametrize(
    ("control", "typed", "value", "shown"),
    [
        (lambda: display.choice([1, 3, 50]), "50", 50, "50"),
        (lambda: display.choice([1, 3, 50]), " 4e1", 50, "50"),
        (lambda: display.choice([0.001, 0.1]), "0.10", 0.1, "0.1"),
        (lambda: display.choice(["flat", "1 / N"]), "1 / N", "1 / N", "1 / N"),
        (lambda: display.choice(["flat", "1 / N"]), "7", "flat", "flat"),
        (lambda: display.slider(1, 9, start=3, step=2), "6.2", 7, "7"),
        (lambda: display.slider(1, 9, start=3), "nan", 3, "3"),
        (lambda: display.slider(-0.3, 1, start=1, step=0.1), "0.01", 0, "0"),
        (lambda: display.slider(1, 1e5, start=3, log=True), "50", 50, "50"),
        (lambda: display.slider(1, 1e5, start=3, log=True), "-2", 1, "1"),
        (lambda: display.slider(1, 1e5, start=1, step=1, log=True), "50", 100, "100"),
    ],
)
def test_the_box_shows_the_value_that_is_drawn(control, typed, value, shown):
    drawn = []
    widget = display.Explorer(panels()[0], lambda ax, x: drawn.append(x), "alt", {"x": control()})
    box = widget.children[0].box
    box.value = typed
    assert (drawn[-1], box.value) == (pytest.approx(value), shown)


def test_closing_frees_the_figure_and_spares_a_shared_control():
    controls = {"power": display.slider(1, 5, start=2)}
    first, second = (display.Explorer(panels()[0], curve, "alt", controls) for _ in range(2))
    canvas, before = weakref.ref(first.canvas), pixels(second)
    first.close()
    del first
    gc.collect()
    assert canvas() is None and controls["power"].comm is not None
    controls["power"].value = 3
    assert (pixels(second) != before).any()
    second.close()
    assert controls["power"].comm is None
    display.Explorer(panels()[0], curve, "alt", controls)  # as when only the cell with explore is run again
    assert controls["power"].comm is not None


def test_figures_do_not_load_nbformat_which_is_slow_to_import():
    code = "import sys, helpers.display, helpers.plots; assert 'nbformat' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
