"""One HTML page and one Markdown index of the runs in a folder."""
