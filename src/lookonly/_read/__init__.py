"""The work behind `read` and `find`: locations, globs, and the rows for a file or a folder."""
