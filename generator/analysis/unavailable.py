"""A figure that cannot be computed has its reason beside it."""

from typing import TypeVar

from msgspec.structs import replace

from generator.model.frozen import Frozen

Figures = TypeVar("Figures", bound=Frozen)


def explained(figures: Figures, reasons: dict[str, str]) -> Figures:
    """Keeps the reasons of those fields that are in fact missing."""
    missing = {name: why for name, why in reasons.items() if getattr(figures, name) is None}
    return replace(figures, unavailable=missing) if missing else figures
