wrong_answer/counting.py:
  sample:
    required: [WA]
