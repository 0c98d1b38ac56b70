"""All that changes a zone's model: its examples, its stream, its tuning and its calibration."""
