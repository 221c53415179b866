"""Numbers and findings as words, shared by pages, charts and the terminal."""
