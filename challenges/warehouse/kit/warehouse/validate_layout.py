"""Check a layout file against the rules."""

import argparse
import json
import sys
from pathlib import Path

from challenges.warehouse.layout import SIZE, LayoutError
from challenges.warehouse.layout_file import read_layout
from warehouse._output import write


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m warehouse.validate_layout", description=__doc__)
    parser.add_argument("layout", type=Path, help="a JSON file")
    parser.add_argument("--normalized-out", type=Path, help="write the layout in full to this file")
    options = parser.parse_args()
    try:
        layout = read_layout(options.layout)
    except LayoutError as error:
        print(f"INVALID: {error}", file=sys.stderr)
        return 1
    if options.normalized_out:
        write(options.normalized_out, json.dumps(layout.normalized(), indent=2))
    print(f"VALID: {len(layout.shelves)} shelves, {SIZE * SIZE - len(layout.shelves)} non-shelf cells")
    return 0


if __name__ == "__main__":
    sys.exit(main())
