"""An author's Markdown turned into HTML, with its maths, figures, live results and links."""
