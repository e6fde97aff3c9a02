"""Files of named arrays: shapes, types and attributes from a header, and values a slice at a time."""
