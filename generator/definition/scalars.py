"""Field types for values as people type them. Our YAML reader gives every scalar as text."""

import datetime
import re
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’_\u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?")
_DOT_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ISO_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([T ].*)?")
_SPELT_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_SMALLEST = 1e-15


class Schema(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return {} if values is None else values
        return {k: v for k, v in values.items() if v is not None or k not in cls.model_fields}


def _measure(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value.strip().replace("−", "-").lstrip("$£€")
    if re.fullmatch(r"[-+]?\d+,(\d{1,2}|\d{4,})|[-+]?0,\d+", text):
        raise ValueError(f"'{value}' has a decimal comma. Write {text.replace(',', '.')}")
    grouped = _GROUPED.fullmatch(text)
    return text.replace(grouped[1], "") if grouped else text


def _count(value: Any) -> Any:
    # 12.000 would pass for twelve, and half the world means twelve thousand by it.
    if isinstance(value, str) and _DOT_GROUPED.fullmatch(value.strip()):
        plain = value.strip().replace(".", "")
        raise ValueError(f"'{value}' could mean two things. Write a count in digits alone: {plain}")
    return _measure(value)


def _whole(value: Any) -> Any:
    value = _count(value)
    return float(value) if isinstance(value, str) and re.fullmatch(r"[\d.]+e\d+", value) else value


def _fraction(value: Any) -> Any:
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return f"{_measure(value.rstrip()[:-1]).strip()}e-2"
    return _measure(value)


def _not_vanishing(value: float) -> float:
    """Dividing by a prior or a weight must not overflow."""
    if value < _SMALLEST:
        raise ValueError(f"{value:g} is too small to compute with. Give at least {_SMALLEST:g}")
    return value


def _date(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        if iso := _ISO_DATE.fullmatch(value):
            return datetime.date(int(iso[1]), int(iso[2]), int(iso[3]))
    except ValueError:
        raise ValueError(f"'{value}' is not in the calendar. Check its month and day") from None
    for pattern in _SPELT_DATES:
        try:
            return datetime.datetime.strptime(value.replace(",", ""), pattern).date()
        except ValueError:
            continue
    raise ValueError(f"'{value}' is not a clear date. Write it year first, like 2026-03-04")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | dict) else [value]


def _comma_separated(value: Any) -> Any:
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    """Choices such as `Two_Sided` are taken as `two-sided`."""
    return re.sub(r"[_ ]", "-", value.strip().lower()) if isinstance(value, str) else value


def matching(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text}' is not in the right form. Write it like {example}")
        return text

    return AfterValidator(check)


T = TypeVar("T")
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Number = Annotated[float, BeforeValidator(_measure)]
Count = Annotated[float, BeforeValidator(_count)]
_AboveZero = Annotated[float, Field(gt=0, le=1e15), AfterValidator(_not_vanishing)]
Positive = Annotated[_AboveZero, BeforeValidator(_measure)]
Size = Annotated[int, Field(gt=0, le=10**15), BeforeValidator(_whole)]
Fraction = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_fraction)]
Weight = Annotated[_AboveZero, BeforeValidator(_fraction)]
Date = Annotated[datetime.date, BeforeValidator(_date)]
Choice = Annotated[T, BeforeValidator(_lower)]
Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_comma_separated)]
