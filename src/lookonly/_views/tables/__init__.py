"""Tables, whatever holds them: their rows, headers and column types."""
