"""The node: source -> focus -> descriptor -> publish. Pixels and sound never leave it."""
