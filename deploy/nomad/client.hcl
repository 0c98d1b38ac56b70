# Add this to the Nomad configuration of each machine that may run an aggregator.

client {
  # It is a folder within the shared volume, so Nomad does not start unless that is mounted.
  host_volume "coview" {
    path = "/srv/coview/homes"
  }
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}
