"""The sliders, and the box beside each one that shows its value and takes a typed one."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

SLIDERS = widgets.IntSlider, widgets.FloatSlider, widgets.FloatLogSlider, widgets.SelectionSlider


def slider(low: float, high: float, *, start: float, step: float | None = None, log: bool = False) -> Any:
    """A slider. It moves in whole numbers if all its settings are whole, and in equal ratios with ``log``."""
    if not low <= start <= high or low == high or (log and low <= 0):
        raise ValueError("A slider needs low <= start <= high, and low above zero if it is logarithmic.")
    if log:
        control = widgets.FloatLogSlider(start, min=math.log10(low), max=math.log10(high), step=step or 1)
        control.any_value = step is None
        _move(control, start)
        return control
    if all(isinstance(setting, int) for setting in (low, high, start, step or 1)):
        return widgets.IntSlider(start, low, high, step or 1)
    step = step or 10 ** math.floor(math.log10((high - low) / 30))
    return widgets.FloatSlider(start, min=low, max=high, step=step)


def choice(options: Iterable[Any], *, start: Any = None) -> Any:
    """A slider over a list of values or words. It starts at the first unless told otherwise."""
    values = list(options)
    return widgets.SelectionSlider(options=values, value=values[0] if start is None else start)


class Row(widgets.HBox):
    """A control with its name and value.

    Jupyter's own readout keeps whatever is typed into it, even where the slider has another value.
    So a slider gets a box that the kernel fills, from the value that is drawn.
    """

    def __init__(self, name: str, control: Any) -> None:
        if not isinstance(control, widgets.ValueWidget):
            raise ValueError(f"{name} must be a control, such as slider(0, 10, start=5), but is {control!r}.")
        self.control: Any = control
        for part in self.control.layout, self.control.style, self.control:
            part.open()  # in case an earlier run of this cell has closed it
        self.control.description = self.control.description or name.replace("_", " ")
        self.control.style.description_width, self.control.layout.width = "10em", "min(30em, 98%)"
        parts = [control]
        if isinstance(control, SLIDERS):
            self.control.readout = False
            width = max(map(len, [*getattr(control, "_options_labels", ()), "0.00001"])) + 4
            layout = {"width": f"{width}ch", "flex": "none"}
            self.box = widgets.Text(_label(control), placeholder=name, continuous_update=False, layout=layout)
            self.box.observe(self._typed, "value")
            # Jupyter would echo each move, for any second window. That message holds up the picture.
            self.control._value_metadata = self.control._index_metadata = {"echo_update": False}
            parts.append(self.box)
        super().__init__(parts)

    def follow(self, refresh: Callable[[Any], None]) -> None:
        """Call ``refresh`` at each move, and only then fill the box, so that the picture is first in the queue."""
        self.control.observe(refresh, "value")
        if len(self.children) > 1:
            self.control.observe(self._moved, "value")

    def _moved(self, _change: object = None) -> None:
        self.box.value = _label(self.control)

    def _typed(self, change: Any) -> None:
        """Go to what was typed, or to the nearest number on offer. Anything else leaves the slider alone."""
        text = change.new.strip()
        if text != _label(self.control):
            if text in getattr(self.control, "_options_labels", ()):
                self.control.label = text
            elif math.isfinite(_number(text)):
                _move(self.control, _number(text))
        self._moved()

    def close(self) -> None:
        """Stop following the control."""
        if self.comm is not None and len(self.children) > 1:
            self.control.unobserve(self._moved, "value")
        super().close()


def _move(control: Any, number: float) -> None:
    """Set a slider to its nearest position. The browser would move it from any other."""
    if isinstance(control, widgets.SelectionSlider):
        labels = [label for label in control._options_labels if math.isfinite(_number(label))]
        control.label = min(labels, key=lambda label: abs(_number(label) - number), default=_label(control))
    elif isinstance(control, widgets.FloatLogSlider):
        number = min(max(number, control.base**control.min), control.base**control.max)
        distance = math.log(number, control.base) - control.min
        with control.hold_sync():
            if getattr(control, "any_value", False):
                # About a hundred steps, stretched a little so that one of them lands on the number.
                step = (control.max - control.min) / 100
                control.step = distance / math.ceil(distance / step - 1e-6) if distance > step / 1e3 else step
                control.value = number
                control.send_state(["step", "value"])  # in this order, or the browser rounds to the old step
            else:
                control.value = control.base ** (control.min + control.step * round(distance / control.step))
    else:
        steps = round((min(max(number, control.min), control.max) - control.min) / control.step)
        control.value = control.min + control.step * steps


def _label(control: Any) -> str:
    if isinstance(control, widgets.SelectionSlider):
        return control._options_labels[control.index]
    if isinstance(control, widgets.FloatLogSlider):
        return f"{float(f'{control.value:.4g}'):g}"
    return f"{round(control.value / control.step, 9) * control.step + 0.0:.10g}"  # without rounding error


def _number(text: str) -> float:
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
