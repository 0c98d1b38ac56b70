"""Real recordings: COVIEW_DATA/field/TASK/TAKE/{VIEW.mp4, VIEW.wav, labels.csv, truth.csv}."""
