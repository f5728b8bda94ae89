"""What to write in place of the functions of NumPy and pandas that need values."""

from itertools import takewhile
from types import FrameType
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.frames import outside, package_of
from csp.expressions.suspects import note_call

NEEDS_VALUES = "needs values, and variables have none yet"
# What to write, by the name of the function that cannot work. `x` and `y` are `VarArray`s.
SPELLINGS = {
    name: spelling
    for names, spelling in {
        "sort sort_values argsort lexsort partition median percentile quantile rank": (
            "`csp.increasing(x)` for an order, or `(x < v).sum()` for a rank"
        ),
        "is_monotonic_increasing is_monotonic_decreasing": "`csp.increasing(x)`",
        "unique unique_values": "`csp.all_different(x)` or `csp.count_distinct(x)`",
        "bincount histogram unique_counts": "`(x == value).sum()` or `csp.cardinality`",
        "array_equal array_equiv allclose equals": "`(x == y).all()`",
        "where select choose mask replace putmask place copyto": "`np.where(condition, x, y)`",
        "nonzero flatnonzero argwhere extract compress": "`np.where(condition, x, 0)`",
        "take take_along_axis": "`csp.element(array, index)`",
        "searchsorted digitize cut": "`(x[..., None] >= edges).sum(axis=-1)`",
        "max amax nanmax fmax": "`x.max()` or `np.maximum(x, y)`",
        "min amin nanmin fmin": "`x.min()` or `np.minimum(x, y)`",
        "argmax idxmax nanargmax": "`x.argmax()`",
        "argmin idxmin nanargmin": "`x.argmin()`",
        "cummax": "`np.maximum.accumulate(x)`",
        "cummin": "`np.minimum.accumulate(x)`",
        "nansum": "`x.sum()`",
        "mean nanmean": "`x.mean()`",
        "any": "`x.any()`",
        "all": "`x.all()`",
        "count_nonzero": "`np.count_nonzero(x)`",
        "isin": "`x.is_in(values)`",
        "astype": "`x.astype(bool)` or `x.astype(int)`",
        "between": "`(low <= x) & (x <= high)`",
        "clip": "`np.clip(x, low, high)`",
        "sign": "`(x > 0) * 1 - (x < 0)`",
        "floor": "`x // 1`",
        "ceil": "`-(-x // 1)`",
        "round around rint": "`(x + 0.5) // 1`, which rounds halves upwards",
        "divmod": "`x // y` and `x % y`",
        "fabs": "`abs(x)`",
        "vdot vecdot matvec vecmat": "`x @ y`",
        "and rand": "`x & y`",
        "or ror": "`x | y`",
        "xor rxor": "`x ^ y`",
    }.items()
    for name in names.split()
}
DECORATORS = ("wrapper", "new_method")  # what pandas puts around its methods


def advice(name: str, otherwise: str) -> str:
    return f"write {SPELLINGS[name]}" if name in SPELLINGS else otherwise


def refuse_library(caller: FrameType) -> None:
    """Say what to write, if NumPy or pandas is asking for the value of a variable."""
    from traceback import walk_stack

    calls = list(takewhile(_library, (frame for frame, _ in walk_stack(caller))))
    while calls and calls[-1].f_code.co_name in DECORATORS:
        calls.pop()
    if calls and (name := calls[-1].f_code.co_name.strip("_")) in SPELLINGS:
        library = _library(calls[-1])
        spelling = (
            f"with `x = csp.VarArray(...)` or `x = model.array(...)`, write {SPELLINGS[name]}"
        )
        if name.startswith(("equals", "is_monotonic")):  # these may turn any error into False
            note_call(outside(caller, "pandas"), spelling)
        # pandas catches a TypeError and goes on with a plain False, so it gets a ModelError. That
        # is a ValueError, which `equals` would catch.
        raise (ModelError if library == "pandas" and name != "equals" else TypeError)(
            f"`{name}` of {library} needs values, and variables have no truth value or number "
            f"yet; {spelling}"
        )
    if caller.f_globals.get("__name__", "").startswith("pandas.core.ops"):
        raise ModelError(
            "pandas cannot compare variables as a whole Series or DataFrame. Write "
            "`csp.VarArray(series) == 1`; or `csp.VarArray(left - right) <= 0`, to match two "
            "by their labels; or compare them one by one: `[x == 1 for x in series]`"
        )


def refuse_plain_diff(caller: FrameType, *cells: Any) -> None:
    """Refuse a library's `diff` of Booleans: it would subtract them, unlike an array of `bool`."""
    from csp.arrays.booleans import are_bool

    if _library(caller) and cells and are_bool(cells):
        raise ModelError(
            "`diff` of Booleans means where they change, which needs a `csp.VarArray`: write "
            "`np.diff(csp.VarArray(b))`, or `np.diff(csp.VarArray(b).astype(int))` to subtract"
        )


def _library(frame: FrameType) -> str:
    package = package_of(frame)
    return package if package in ("numpy", "pandas") else ""
