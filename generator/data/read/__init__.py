"""Opens files and databases as sources of rows."""
