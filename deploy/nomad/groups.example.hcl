# nomad job run -var-file=groups.hcl deploy/nomad/coview.nomad.hcl

groups = {
  hall = {
    port     = 7410
    settings = <<-TOML
      [zones.bench]
      kind = "objects"
    TOML
  }
  yard = {
    port     = 7420
    settings = <<-TOML
      [zones.gate]
      kind = "states"
      rate = 1
    TOML
  }
}
