"""Reduces a source's rows to sums for each arm, segment and date."""
