"""Markdown, URLs and Jinja: results and prose turned into the site's files."""
