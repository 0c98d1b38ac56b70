"""Views turn a sensor's frames or sound into observations. They have no clock or thread."""
