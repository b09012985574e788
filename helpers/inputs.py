"""Turn what a caller passes into clean arrays, or say what is wrong and where."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Features = ArrayLike | Mapping[str, ArrayLike]
Seed = np.random.Generator | int | None


def refuse(bad: Any, name: str, problem: str, remedy: str) -> None:
    """Raise a ValueError that points at the first true entry of ``bad``, if it has one."""
    if not bad.any():
        return
    index = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
    place = f" at index {index}" if index else ""
    if len(index) == 2:
        place = f" at row {index[0]}, column {index[1]} (counting from 0)"
    others = f", and {bad.sum() - 1} more" if bad.sum() > 1 else ""
    raise ValueError(f"{name} has {problem}{place}{others}. {remedy}")


def as_array(values: Any, name: str) -> Array:
    """Return a regular, non-empty array of any type."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray() instead.")
    if isinstance(values, np.ma.MaskedArray):  # asarray would uncover whatever lies under the mask
        values = np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has no regular shape: its rows differ in length.") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}.")
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or a NaN in a list of words would become the word "nan"
    return array


def _is_missing(value: object) -> bool:
    # pandas' NA and NaT are known by name, so that pandas need not be imported.
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def _is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_)


def _each(test: Any, array: Array) -> Array:
    return np.vectorize(test, otypes=[bool])(array)


def numbers(values: ArrayLike, name: str, *, allow_missing: bool = False) -> Array:
    """Return finite float64 numbers in the shape given. Small integer types would wrap around."""
    array = as_array(values, name)
    if array.dtype.kind in "OUS":
        array = np.where(_each(_is_missing, array), np.nan, array.astype(object))
        refuse(~_each(_is_number, array), name, "text or another non-number", "Convert it to numbers.")
    elif array.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {array.dtype} values. Convert them to real numbers.")
    array = array.astype(float, copy=False)
    if not np.isfinite(array).all():
        if not allow_missing:
            refuse(np.isnan(array), name, "a missing value (NaN)", "Remove it or fill it in.")
        refuse(np.isinf(array), name, "an infinite value", "Only finite numbers can be used.")
    return array


def non_negative(values: ArrayLike, name: str, *, allow_missing: bool = False) -> Array:
    """Return rates, weights or probabilities: `numbers` of which none is below zero."""
    array = numbers(values, name, allow_missing=allow_missing)
    refuse(array < 0, name, "a negative value", "Counts, rates and probabilities cannot be negative.")
    return array


def whole_counts(values: ArrayLike, name: str) -> Array:
    """Return counts of events, as floats: `non_negative` whole numbers."""
    array = non_negative(values, name)
    if np.asarray(values).dtype.kind not in "biu" and (array != np.rint(array)).any():
        fractional = np.abs(array - np.rint(array)) > 1e-6
        refuse(fractional, name, "a value that is not a whole number", "Pass counts, not rates or shares.")
    return array


def number(value: ArrayLike, name: str) -> float:
    """Return one finite number."""
    array = numbers(value, name)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, but has shape {array.shape}.")
    return array.item()


def positive(value: ArrayLike, name: str) -> float:
    """Return one finite number above zero."""
    result = number(value, name)
    if result <= 0:
        raise ValueError(f"{name} must be positive, not zero or negative, but is {result:g}.")
    return result


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """Return a number of steps, bins or repeats."""
    if not (isinstance(value, Integral) or isinstance(value, float) and value.is_integer()) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, but is {value!r}.")
    return int(value)


def vector(array: Array, name: str) -> Array:
    """Flatten a row or column vector to shape (n,), and refuse a table."""
    if array.ndim > 1 and array.size != max(array.shape):
        raise ValueError(f"{name} must be a single column, but has shape {array.shape}.")
    return array.reshape(-1)


def bin_edges(values: ArrayLike, name: str) -> Array:
    """Return the (bins + 1,) increasing edges of a histogram."""
    edges = vector(numbers(values, name), name)
    if edges.size < 2:
        raise ValueError(f"{name} must hold at least two edges, such as numpy.linspace(low, high, bins + 1).")
    refuse(np.diff(edges) <= 0, name, "an edge that the next does not exceed", "Edges must increase.")
    return edges


def same_length(**arrays: Array) -> None:
    """Refuse arrays that do not have one row each per observation."""
    if len({len(array) for array in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"The lengths do not match: {shapes}. Each needs one row per observation.")


def column_names(X: Any) -> list[Any] | None:
    """Return the column names of a dict of columns or a data frame, and None for a plain array."""
    names = X if isinstance(X, Mapping) else getattr(X, "columns", None)
    return None if names is None else list(names)


def features(X: Any, name: str = "X") -> Array:
    """Return an (n, d) table from an array, a data frame or a dict of columns. A vector is one column."""
    if names := column_names(X):
        if len(set(names)) < len(names):
            raise ValueError(f"{name} has two columns with the same name. Rename or remove one.")
        titles = {key: f"column {key!r} of {name}" for key in names}
        columns = {title: vector(numbers(X[key], title), title) for key, title in titles.items()}
        same_length(**columns)
        return np.array(list(columns.values())).T
    table = numbers(X, name)
    if table.ndim not in (1, 2):
        raise ValueError(f"{name} must have shape (observations, columns), but has shape {table.shape}.")
    return table.reshape(len(table), -1)


def new_features(X: Any, width: int, names: Sequence[Any] | None = None, name: str = "X") -> Array:
    """Return (n, width) rows for a fitted model. Named columns are matched by name, not by position."""
    given = column_names(X)
    if names is not None and given is not None:
        if absent := [key for key in names if key not in given]:
            raise ValueError(f"{name} lacks the columns {absent}, which the model was fitted on.")
        X = {key: X[key] for key in names}
    table = features(X, name)
    if table.shape == (width, 1) and given is None and np.ndim(X) == 1:
        return table.T  # a single observation
    if table.shape[1] != width:
        raise ValueError(f"{name} has shape {table.shape}, but the model was fitted on {width} columns.")
    return table


def labels(values: ArrayLike, name: str) -> Array:
    """Return labels in the shape given: all numbers or all text, and none missing."""
    array = as_array(values, name)
    problem, remedy = "a missing value (NaN or blank)", "Every observation needs a label."
    if array.dtype.kind == "O":
        refuse(_each(_is_missing, array), name, problem, remedy)
        numeric = _each(_is_number, array)
        refuse(numeric != numeric.flat[0], name, "a mix of numbers and text", "Use one kind of label.")
        array = np.array(array.tolist()) if numeric.flat[0] else array.astype(str)
    if array.dtype.kind == "U":
        refuse(np.strings.strip(array) == "", name, problem, remedy)
    elif array.dtype.kind in "fcmM" and not np.isfinite(array).all():
        refuse(np.isnan(array), name, problem, remedy)
        refuse(np.isinf(array), name, "an infinite value", "Labels must be finite.")
    return array


def number_off(array: Array, most: int) -> tuple[Array, Array]:
    """Return sorted levels, and the position of each of the `labels` among them. Some levels may be unused.

    Whole numbers that span fewer than ``most`` values are their own positions, which saves sorting them.
    """
    if array.dtype.kind in "biuf":
        low, high = float(array.min()), float(array.max())
        if high - low < most and max(-low, high) < 2**53:
            whole = array.astype(np.intp, copy=False)
            if array.dtype.kind != "f" or (whole == array).all():
                return np.arange(int(low), int(high) + 1).astype(array.dtype), whole - int(
                    low
                ) if low else whole
    levels = np.unique(array)
    return levels, np.searchsorted(levels, array)


def encode(array: Array) -> tuple[Array, Array]:
    """Return the sorted distinct `labels`, and each entry's position among them."""
    levels, codes = number_off(array, most=1000)
    if len(levels) <= 2:  # the lowest and the highest are always used
        return levels, codes
    used = np.bincount(codes.ravel()) > 0
    return levels[used], (used.cumsum() - 1)[codes]


def looks_continuous(levels: Array, repeats: Array) -> bool:
    """Tell measurements from categories: measurements keep taking values that occur only once."""
    once = np.count_nonzero(repeats == 1)
    if once < 5 or levels.dtype.kind not in "iuf":
        return False
    if levels.dtype.kind == "f" and (levels != np.rint(levels)).any():
        return bool(once > repeats.sum() / 20)
    # Whole numbers, such as clock times, count as measurements only if they also lie far apart.
    far_apart = float(levels[-1]) - float(levels[0]) > 2 * np.count_nonzero(repeats)
    return bool(once >= 20 and once > repeats.sum() / 2 and far_apart)


def classes(array: Array, name: str = "y", *, binary: bool = False) -> tuple[Array, Array]:
    """`encode` the `labels` that a classifier is trained on: two classes or, unless ``binary``, more."""
    levels, codes = encode(array)
    if len(levels) == 1:
        raise ValueError(
            f"Every label in {name} is {levels.tolist()[0]!r}. A fit needs at least two classes."
        )
    if len(levels) > 2 and looks_continuous(levels, np.bincount(codes.ravel())):
        raise ValueError(f"{name} looks continuous, with {len(levels)} distinct values. Pass class labels.")
    if len(levels) > 2 and binary:
        raise ValueError(
            f"{name} has {len(levels)} distinct labels, starting {levels[:5].tolist()}, and this model needs "
            f"two classes. For spike counts pass {name} > 0; for several classes use fit_multinomial."
        )
    return levels, codes


def known_classes(array: Array, levels: Array, name: str = "y") -> Array:
    """Return the position of each of the `labels` among the ``levels`` that a model was fitted on."""
    own_levels, codes = encode(array)
    position = {level: k for k, level in enumerate(levels.tolist())}
    codes = np.array([position.get(level, -1) for level in own_levels.tolist()])[codes]
    refuse(codes < 0, name, "a label that the fit never saw", f"Its classes are {levels.tolist()}.")
    return codes


def labelled(X: Features, y: ArrayLike, *, binary: bool = False) -> tuple[Array, Array, Array]:
    """Return a training set: (n, d) features, the sorted classes, and (n,) class numbers."""
    table, column = features(X), vector(labels(y, "y"), "y")
    same_length(X=table, y=column)
    return table, *classes(column, binary=binary)


def labelled_replicates(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array, Array]:
    """Like `labelled`, for a stack of two-class data sets: X (replicates, n, d), y (replicates, n) or (n,)."""
    stack, column = numbers(X, "X"), labels(y, "y")
    if stack.ndim != 3 or column.shape not in (stack.shape[:2], stack.shape[1:2]):
        raise ValueError(
            f"X must have shape (replicates, n, d) and y shape (replicates, n) or (n,), "
            f"but they have shapes {stack.shape} and {column.shape}."
        )
    levels, codes = classes(column, binary=True)
    return stack, levels, np.broadcast_to(codes, stack.shape[:2])
