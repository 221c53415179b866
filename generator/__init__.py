"""liftlog: a static site generator for A/B test reports."""

from typing import TYPE_CHECKING, Any

from generator.version import VERSION

if TYPE_CHECKING:
    from generator.api import analyze, beta_chart, chart, propose, use_theme
    from generator.problems import ProblemError

__version__ = VERSION
__all__ = ["ProblemError", "analyze", "beta_chart", "chart", "propose", "use_theme"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command starts without it."""
    if name not in __all__:
        raise AttributeError(f"module 'generator' has no attribute '{name}'")
    from generator import api

    return getattr(api, name)
