"""The work behind `history`: the commits that changed a path, and the commit that wrote each line."""
