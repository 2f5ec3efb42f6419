"""Evaluate an entry, print the result, and write it and a replay to files. Exits with 0 for any verdict."""

import json
import sys
from pathlib import Path

from challenges.warehouse import local
from warehouse._output import write


def main() -> None:
    parser = local.argument_parser("eval_runner", __doc__)
    parser.add_argument("--submission-id", help="copied into the result")
    parser.add_argument("--team-name", help="copied into the result")
    parser.add_argument("--replay-seed", help="the seed to replay; the first by default")
    parser.add_argument("--result-out", type=Path, help="write the result to this file")
    parser.add_argument("--replay-out", type=Path, help="write the replay to this file")
    options, result, replay = local.run(parser)
    text = json.dumps(result, indent=2)
    print(text)
    if options.result_out:
        write(options.result_out, text)
    if replay:
        long_form = replay.long_form(options.submission_id, options.replay_seed)
        write(options.replay_out, json.dumps(long_form, separators=(",", ":")))
    elif options.replay_out:
        print(f"The entry did not succeed, so {options.replay_out} was not written.", file=sys.stderr)


if __name__ == "__main__":
    main()
