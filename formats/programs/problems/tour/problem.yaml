name: Delivery Round
type: scoring
source: Podium's examples
validation: custom score
grading:
  objective: min
limits:
  memory: 512
