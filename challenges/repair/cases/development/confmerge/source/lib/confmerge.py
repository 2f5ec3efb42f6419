"""Merges the JSON objects on its input, one a line. Later ones win."""

import json
import sys
from collections import Mapping


def merged(base, change):
    if not (isinstance(base, Mapping) and isinstance(change, Mapping)):
        return change
    return {**base, **{key: merged(base.get(key), value) for key, value in change.items()}}


def main():
    result = {}
    for line in sys.stdin:
        result = merged(result, json.loads(line))
    print(json.dumps(result, sort_keys=True))
