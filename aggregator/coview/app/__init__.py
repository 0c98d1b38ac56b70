"""Wires a running aggregator together."""
