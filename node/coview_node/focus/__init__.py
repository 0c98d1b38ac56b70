"""Focus picks the pixels that a descriptor describes."""
