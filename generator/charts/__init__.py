"""A module for each chart: when it applies, what it needs, what it says and how it is drawn."""
