"""Evaluate an entry and print the result as JSON. Exits with 1 unless it succeeded."""

import json
import sys

from challenges.warehouse import local


def main() -> int:
    _, result, _ = local.run(local.argument_parser("local_runner", __doc__))
    print(json.dumps(result, indent=2))
    return 1 if "error" in result else 0


if __name__ == "__main__":
    sys.exit(main())
