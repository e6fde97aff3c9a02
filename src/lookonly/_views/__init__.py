"""What formats are made of: views, tables and trees. Nothing here knows a format by name."""
