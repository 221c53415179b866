"""The schema of what comes before and after a test: its plan, and the team's decision."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from generator.definition.scalars import (
    Choice,
    Count,
    Date,
    Fraction,
    Positive,
    Schema,
    Size,
    Text,
    Weight,
)
from generator.model.limits import MAX_ARMS
from generator.model.plans import Correction
from generator.notation import POINT, typed_number


def _share(value: Any) -> Any:
    return typed_number(value, is_share=True) if isinstance(value, str) else value


def _lift(value: Any) -> Any:
    """Beyond 1, a forgotten % is the likelier reading."""
    digits = str(_share(value))
    if "%" not in str(value) and POINT.reads(digits) and abs(float(digits)) > 1:
        raise ValueError(f"{value} could be a percentage or a multiple.", f"Write it as {value}%.")
    return _share(value)


def _weights(value: Any) -> Any:
    if isinstance(value, dict):
        return list(value.values())
    return re.split(r"[/:,]", value) if isinstance(value, str) else value


_Bounded = Annotated[float, Field(ge=-1e15, le=1e15)]
_Signed = Annotated[_Bounded, BeforeValidator(_share)]


class PlanSpec(Schema):
    """The options of `liftlog plan`."""

    rate: Annotated[Fraction, Field(ge=1e-12)] | None = None
    mean: _Signed | None = None
    sd: Positive | None = None
    lift: Annotated[_Bounded, BeforeValidator(_lift)] | None = None
    difference: _Signed | None = None
    size: Size | None = None
    days: Positive | None = None
    daily: Annotated[Count, Field(ge=1e-3, le=1e15)] | None = None
    power: Annotated[Fraction, Field(ge=0.5)] = 0.8
    running: bool = False
    cluster_size: Annotated[Count, Field(ge=1, le=1e15)] | None = None
    icc: Fraction | None = None
    correlation: Fraction | None = None
    # A definition says these itself, so there they may only agree with it.
    arms: Annotated[int, Field(ge=2, le=MAX_ARMS)] | None = None
    allocation: Annotated[tuple[Weight, ...], BeforeValidator(_weights)] = ()
    alpha: Fraction | None = None
    alternative: Choice[Literal["two-sided", "one-sided"]] | None = None
    correction: Choice[Correction] | None = None
    better: Choice[Literal["higher", "lower"]] | None = None
    margin: Fraction | None = None


class DecidedSpec(Schema):
    arm: Text
    date: Date | None = None
    why: Text | None = None
