"""Turns the text of cells into numbers, dates and names."""
