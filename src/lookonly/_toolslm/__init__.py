"""What `lookonly.inspecttools` stands on: the caller's namespace, paths into it, and packed folders."""
