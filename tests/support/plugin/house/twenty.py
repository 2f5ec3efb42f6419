def score():
    return 20
