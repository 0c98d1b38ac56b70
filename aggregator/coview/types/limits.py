"""How much an aggregator holds."""

MOST_ZONES, MOST_NODES = 256, 1024
MOST_VIEWS_A_ZONE, MOST_CLASSES, MOST_EXAMPLES = 32, 200, 20_000
LONGEST_LESSON = 60.0  # seconds
LATEST_TIME = 1e11  # seconds; dates end soon after
