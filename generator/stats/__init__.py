"""Pure functions on numbers: no I/O, no wording, no plotting."""
