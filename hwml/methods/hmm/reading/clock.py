"""From a column of times to a number of steps between one row and the next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hwml.core.types import Array, Indices, Vector
from hwml.errors import InputError

JITTER = 0.2  # Of a step, by which a reading may be early or late.
COMMON = 0.1  # The share of intervals from which a shorter one is the step, and not a slip.
SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Clock:
    ticks: Vector  # (n,) each row's time, in `unit`s
    unit: str = ""

    def named(self, size: float) -> str:
        """A length of time in words."""
        unit = self.unit
        if unit == "second":
            unit = next((name for name, part in SECONDS.items() if size % part == 0), unit)
            size /= SECONDS[unit]
        return f"{size:.6g} {unit}{'s' * (size != 1 and unit != '')}".strip()


def as_numbers(times: Array) -> Vector:
    """Dates as seconds since 1970; numbers as they are."""
    return times.astype(np.int64) / 1e6 if times.dtype.kind == "M" else times


def clock_of(times: Array) -> Clock:
    """Count in months or in weekdays where the dates do, since those differ in length."""
    if times.dtype.kind != "M":
        return Clock(times)
    days, months = times.astype("datetime64[D]"), times.astype("datetime64[M]")
    seconds = Clock((times - times.min()).astype(np.int64) / 1e6, "second")
    if np.ptp(times - days) > np.timedelta64(0) or len(distinct := np.unique(days)) < 2:
        return seconds
    intervals = np.diff(distinct).astype(np.int64)
    if len(np.unique(months)) == len(distinct) and intervals.min() >= 25:
        return Clock(months.astype(np.int64).astype(float), "month")
    weekdays = np.busday_count(distinct[0], days).astype(float)
    if np.is_busday(distinct).all() and np.median(intervals) == 1:
        return Clock(weekdays, "weekday")
    return seconds


def strides(intervals: Vector, clock: Clock, place: Callable[[int], str]) -> tuple[Indices, float]:
    """How many steps each of these positive intervals spans, and the length of a step."""
    ordered = np.sort(intervals)
    short = ordered[int(COMMON * (len(ordered) - 1))]
    single = ordered[ordered <= short * (1 + JITTER) / (1 - JITTER)]
    step = float(single[len(single) // 2])
    spans = intervals / step
    whole = np.maximum(np.rint(spans), 1)
    # Over a long gap an inexact step drifts, and one step more or less there changes nothing.
    uneven = (np.abs(spans - whole) > JITTER) & (whole <= 1 / JITTER)
    if uneven.any():
        at = int(uneven.argmax())
        raise InputError(
            f"{place(at)} comes {clock.named(intervals[at])} after the time before it, but a step "
            f"is {clock.named(step)}, and a hidden Markov model needs even steps. Correct it, or "
            "leave the column out with --drop to take each row as one step."
        )
    return np.minimum(whole, 2**40).astype(np.intp), step
