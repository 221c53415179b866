"""What authors write: site settings, front matter and their schema."""
