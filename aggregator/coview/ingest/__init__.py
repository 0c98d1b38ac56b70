"""From nodes' messages to each zone's moments: sessions, clocks and alignment."""
