"""Many tests read together: their analysis, their prior, and their charts, pages and words."""
