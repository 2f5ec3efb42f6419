name: Lamp Posts
source: Podium's examples
validator_flags: float_tolerance 1e-6
limits:
  time_multiplier: 3
  memory: 512
