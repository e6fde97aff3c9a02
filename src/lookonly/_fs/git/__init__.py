"""Git repositories, read through our own handles. Nothing that a repository names is ever run.

Every walk of a working tree needs `layout` and `index`, so those two do without dulwich until they must.
"""
