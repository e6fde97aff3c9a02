"""What `read` takes besides a plain path: a location in a file, or a glob of several files."""
