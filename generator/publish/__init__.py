"""Ways out for a built site: preview, GitHub Pages, a single file."""
