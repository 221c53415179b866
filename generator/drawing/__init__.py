"""Results drawn by matplotlib, in one theme."""
