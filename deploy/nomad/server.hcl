# Add this to each Nomad server's configuration. With Nomad's defaults, it would take up to 30 s
# just to notice that a machine has died.

server {
  min_heartbeat_ttl = "2s"
  heartbeat_grace   = "4s"
}
