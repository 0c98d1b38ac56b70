"""A package, so that a stray one of the same name among the installed ones cannot hide it."""
