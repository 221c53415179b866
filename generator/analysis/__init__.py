"""Summaries and a design in, one frozen result out."""
