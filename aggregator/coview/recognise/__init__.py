"""A sample and a model to evidence. Nothing here changes the model, or remembers a sample."""
