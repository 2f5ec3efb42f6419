#!/usr/bin/env python
"""Django's commands, inside a checkout. Outside one, use `podium manage`."""

import sys

from podium.data import manage

if __name__ == "__main__":
    manage(sys.argv[1:])
