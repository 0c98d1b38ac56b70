"""Describes a folder's pictures and sound clips, each by itself, as a view would have."""
