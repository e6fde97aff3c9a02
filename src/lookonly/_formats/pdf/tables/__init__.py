"""Finds a page's tables: by the rules drawn around their cells, by tags, or by how their text lines up."""
