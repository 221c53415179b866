"""Finds data that would give a wrong result, and says what to do about it."""
