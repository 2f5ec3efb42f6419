"""Adds up its arguments, which are fractions such as 1/3."""

import sys
from fractions import gcd


def main():
    top, bottom = 0, 1
    for argument in sys.argv[1:]:
        numerator, denominator = map(int, argument.split("/"))
        top, bottom = top * denominator + numerator * bottom, bottom * denominator
    common = gcd(top, bottom)
    print(f"{top // common}/{bottom // common}")
