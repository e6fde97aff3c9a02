"""The outline of a folder: what each file holds or, for a large repository, an overview."""
