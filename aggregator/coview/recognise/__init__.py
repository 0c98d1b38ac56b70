"""A sample and a model to evidence. Nothing here changes the model, or remembers a sample.

points       descriptors as vectors
novelty      how far each view is from its examples, on the scale that held-out lessons set
signs        what a view's hints say of a fault
reliability  how likely each view is to be clean, given all the views
recogniser   HBCT with the noise that each view has earned, raised if it may be spoiled
"""
