version: 2
title: Guess the numbers
registration_auto_approve: true
tasks:
  - index: 0
    reference_data: reference_data
    scoring_program: scoring_program
solutions:
  - index: 0
    path: solution
    tasks: [0]
phases:
  - name: Main
    tasks: [0]
leaderboards:
  - submission_rule: Force_Best
    columns:
      - key: score
        title: Share of right numbers
