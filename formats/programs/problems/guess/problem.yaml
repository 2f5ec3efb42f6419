problem_format_version: 2025-09
type: interactive
name: Higher or Lower
uuid: 7c1f0d0e-5a57-4b0b-8f5e-3f6f7a1d2c03
source: Podium's examples
limits:
  time_limit: 1
  memory: 512
constants:
  top: 1000
  guesses: 10
