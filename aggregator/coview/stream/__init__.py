"""From timed messages to results. Nothing here has a socket, a thread, a file or a clock."""
