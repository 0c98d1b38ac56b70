"""The paper's maths. It knows nothing of cameras or time."""
