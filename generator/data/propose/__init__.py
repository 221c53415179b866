"""Proposes a first definition for a data file, for `liftlog new`."""
