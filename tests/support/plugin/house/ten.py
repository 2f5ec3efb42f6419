def score():
    return 10
