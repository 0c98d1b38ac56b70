"""Multi-sensor recordings staged from real photos and speech.

A scene is a run of short visits. The first few of each class are taught; the rest show other
poses and other utterances, some with one sensor spoiled in a way never taught. The objects and
the speech are real. The staging, the faults and the head gestures are simulated.
"""
