"""Field types for values as people type them. Our YAML reader gives every scalar as text."""

import datetime
import re
from collections.abc import Container
from typing import Annotated, Any, TypeVar

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from generator.notation import typed_number

_ISO_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([T ].*)?")
_SPELT_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_HIDING = {"private", "draft", "unlisted"}  # left blank, these must not default to public


class Schema(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return {} if values is None else values
        optional = cls.model_fields.keys() - _HIDING
        return {k: v for k, v in values.items() if v is not None or k not in optional}

    def non_defaults(self, keys: Container[str] | None = None) -> dict[str, Any]:
        """Those of its keys that are not at their defaults, and likewise of a model among them.

        Pydantic's own dump first compiles the schema, which takes longer than rendering a page.
        """
        return {
            key: value.non_defaults() if isinstance(value, Schema) else value
            for key, field in type(self).model_fields.items()
            if (keys is None or key in keys)
            and (value := getattr(self, key)) != field.get_default(call_default_factory=True)
        }


def _number(**kind: bool) -> BeforeValidator:
    return BeforeValidator(lambda v: typed_number(v, **kind) if isinstance(v, str) else v)


def _exponent(value: Any) -> Any:
    """Pydantic takes 1.2e4 for a whole number only once it is a float."""
    return float(value) if isinstance(value, str) and re.fullmatch(r"[\d.]+e\d+", value) else value


def _not_vanishing(value: float) -> float:
    """Dividing by a prior or a weight must not overflow."""
    if 0 < value < 1e-15:
        raise ValueError(f"{value:g} is too small to compute with.", "Give at least 1e-15.")
    return value


def as_date(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        if iso := _ISO_DATE.fullmatch(value):
            return datetime.date(int(iso[1]), int(iso[2]), int(iso[3]))
    except ValueError:
        raise ValueError(f"'{value}' is not in the calendar.", "Check month and day.") from None
    for pattern in _SPELT_DATES:
        try:
            return datetime.datetime.strptime(value.replace(",", ""), pattern).date()
        except ValueError:
            continue
    raise ValueError(f"'{value}' is not a clear date.", "Write it year first, like 2026-03-04.")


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
            raise ValueError(f"'{text}' is not in the right form.", f"Write it like {example}.")
        return text

    return AfterValidator(check)


T = TypeVar("T")
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Number = Annotated[float, _number()]
Count = Annotated[float, _number(is_count=True)]
_AboveZero = Annotated[float, Field(gt=0, le=1e15), AfterValidator(_not_vanishing)]
Positive = Annotated[_AboveZero, _number()]
Size = Annotated[int, Field(gt=0, le=10**15), BeforeValidator(_exponent), _number(is_count=True)]
Fraction = Annotated[float, Field(gt=0, lt=1), _number(is_share=True)]
Weight = Annotated[_AboveZero, _number(is_share=True)]
_ZeroOrMore = Annotated[float, Field(ge=0, le=1e15), AfterValidator(_not_vanishing)]
Share = Annotated[_ZeroOrMore, _number(is_share=True)]  # a weight that may be 0
Date = Annotated[datetime.date, BeforeValidator(as_date)]
Choice = Annotated[T, BeforeValidator(_lower)]
Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_comma_separated)]
