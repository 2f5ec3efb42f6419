"""Prints each argument as an English ordinal, such as 2nd."""

import sys

SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


def ordinal(number):
    suffix = SUFFIXES.get(number % 10, "th")
    return f"{number}{suffix}"


def main():
    print(*(ordinal(int(argument)) for argument in sys.argv[1:]))
