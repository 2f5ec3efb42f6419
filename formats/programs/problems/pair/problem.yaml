problem_format_version: 2025-09
name: Two Factors
uuid: 7c1f0d0e-5a57-4b0b-8f5e-3f6f7a1d2c02
source: Podium's examples
limits:
  time_limit: 1
  memory: 512
