"""Evidence over time, to answers and visits."""
