accepted:
  score: 100
"{time_limit_exceeded,run_time_error}/*":
  score: 60
rejected/no_modulus.js:
  score: 30
