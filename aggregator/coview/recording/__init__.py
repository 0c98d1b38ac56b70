"""Writing, reading and merging recordings."""
