"""Feeds recordings and media files to the same core that runs live."""
