"""Put a figure in the notebook: still with `show`, or under sliders with `explore`."""

import html
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import FunctionType
from typing import Any
from weakref import WeakSet

import ipywidgets as widgets
from IPython.display import display
from matplotlib.figure import Figure

from helpers.display import _cells
from helpers.display._canvas import Canvas
from helpers.display._controls import Row, choice, slider
from helpers.display._summaries import summarise

__all__ = ["WIDGET_VIEW", "Explorer", "choice", "explore", "show", "slider"]

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"  # as in _server, which takes a second to import


def show(figure: Figure, alt: str) -> None:
    """Display a figure. ``alt`` says what it shows, for a reader who cannot see it.

    Anything plotted with a ``label`` goes into a legend underneath, where it cannot hide data.
    """
    canvas = Canvas(figure)
    with canvas.still():
        _publish(_still(canvas, alt), canvas, alt)


def explore(figure: Figure, draw: Callable[..., object], alt: str, **controls: Any) -> None:
    """Display a figure that follows sliders.

    Plot whatever never changes first. Then ``draw`` adds the rest with ordinary
    matplotlib calls. It is given each panel, and then each control's value by name::

        fig, ax = panels(xlim=(0, 1), ylim=(0, 1))

        def draw(ax, power):
            x = np.linspace(0, 1, 100)
            ax.plot(x, x**power)

        explore(fig, draw, "A power of x.", power=slider(1, 5, start=2))

    Limits that you set stay as they are, and the others follow the data in steps.
    ``draw`` keeps seeing the notebook's variables as they are now, even if a later cell reuses their names.
    """
    explorer = Explorer(figure, draw, alt, controls)
    _cells.adopt(explorer)
    view = {"model_id": explorer.model_id, "version_major": 2, "version_minor": 0}
    _publish(explorer.still | {WIDGET_VIEW: view}, explorer.canvas, alt)


class Explorer(widgets.VBox):
    """Sliders above a picture. Only the picture's bytes change, so nothing flickers."""

    def __init__(
        self, figure: Figure, draw: Callable[..., object], alt: str, controls: dict[str, Any]
    ) -> None:
        self.canvas, self.draw, self.controls = Canvas(figure), _frozen(draw), controls
        rows = [Row(name, control) for name, control in controls.items()]
        layout = {"width": f"{self.canvas.size[0]}px", "max_width": "100%"}
        with self.frame():
            self.picture = widgets.Image(value=self.canvas.jpeg(), format="jpeg", layout=layout)
            self.still = _still(self.canvas, alt)
        self.problem = widgets.HTML()
        # An image widget cannot carry alt text, so screen readers get it from an element with no size.
        label = widgets.HTML(
            f'<span role="img" aria-label="{html.escape(alt)}"></span>', layout={"height": "0"}
        )
        super().__init__([*rows, self.picture, label, self.problem])
        for row in rows:
            row.follow(self.refresh)
        _open.add(self)

    def frame(self, **values: Any) -> AbstractContextManager[None]:
        """Within this block, ``canvas`` holds the figure at the controls' values, or at those given."""
        values = {name: control.value for name, control in self.controls.items()} | values
        return self.canvas.frame(lambda *panels: self.draw(*panels, **values))

    def refresh(self, _change: object = None) -> None:
        """Update the picture. Jupyter would swallow an error raised here, so it is written under the picture."""
        try:
            with self.frame():
                self.picture.value = self.canvas.jpeg()
            self.problem.value = ""
        except Exception as error:
            report = html.escape("".join(traceback.format_exception(error, limit=-3)))
            self.problem.value = (
                f'<pre role="alert" style="white-space: pre-wrap; line-height: 1.3">{report}</pre>'
            )

    def close(self) -> None:
        """Free the picture and the sliders. A control that another figure also uses stays open."""
        if self in _open:
            for control in self.controls.values():
                control.unobserve(self.refresh, "value")
            _open.discard(self)
            shared = {control for explorer in _open for control in explorer.controls.values()}
            for part in *self.children, self.layout:
                _close(part, shared)
            self.canvas.forget()
        super().close()


_open: WeakSet[Explorer] = WeakSet()


def _close(widget: Any, spared: set[Any]) -> None:
    """Close a widget and its parts. Jupyter keeps each one, with its memory, until it is closed."""
    if widget is not None and widget not in spared:
        widget.close()
        for part in (
            *getattr(widget, "children", ()),
            getattr(widget, "layout", None),
            getattr(widget, "style", None),
        ):
            _close(part, spared)


def _frozen(function: Callable[..., object]) -> Callable[..., object]:
    """Tie a function, and the notebook's other functions that it may call, to a copy of the notebook's names."""
    if not isinstance(function, FunctionType):
        return function
    names = dict(function.__globals__)

    def tied(original: FunctionType) -> FunctionType:
        copy = FunctionType(
            original.__code__, names, original.__name__, original.__defaults__, original.__closure__
        )
        copy.__kwdefaults__ = original.__kwdefaults__
        return copy

    for name, value in function.__globals__.items():
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            names[name] = tied(value)
    return tied(function)


def _still(canvas: Canvas, alt: str) -> dict[str, Any]:
    """What a notebook stores: the picture, and text that the tests can compare."""
    return {"image/png": canvas.png(), "text/plain": f"{alt}\n{summarise(canvas.figure)}"}


def _publish(bundle: dict[str, Any], canvas: Canvas, alt: str) -> None:
    display(bundle, raw=True, metadata={"image/png": {"width": canvas.size[0], "alt": alt}})
