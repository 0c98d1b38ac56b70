"""The running aggregator: sockets, threads and the clock around the core."""
