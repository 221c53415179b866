"""liftlog: a static site generator for A/B test reports."""

__version__ = "0.1.0"
