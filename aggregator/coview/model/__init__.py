"""Heteroscedastic Bayesian co-training, on plain arrays. It knows nothing of time or nodes."""
