"""What every part shares: errors, limits, the deadline, the cache, replies and their pages."""
