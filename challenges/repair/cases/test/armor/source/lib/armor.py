"""Wraps its input in Base64, between two marker lines."""

import base64
import sys


def main():
    print("BEGIN")
    print(base64.encodestring(sys.stdin.buffer.read()).decode(), end="")
    print("END")
