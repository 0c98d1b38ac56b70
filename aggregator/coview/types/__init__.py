"""Frozen values that cross folders."""
