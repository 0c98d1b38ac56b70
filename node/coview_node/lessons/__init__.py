"""Keeps what lessons showed, so that they can be described again under other settings."""
