"""The work behind `diff`. It compares what `read` shows, and knows no format by name."""
