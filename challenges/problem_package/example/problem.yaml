problem_format_version: 2025-09
name: Sum
uuid: 7c1f0d0e-5a57-4b0b-8f5e-3f6f7a1d2c01
source: Podium's examples
limits:
  time_limit: 2
