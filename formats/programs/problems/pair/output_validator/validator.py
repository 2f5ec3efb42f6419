import sys
from pathlib import Path

n, words = int(Path(sys.argv[1]).read_text()), sys.stdin.buffer.read().split()
factors = [int(word) for word in words if word.isdigit() and len(word) < 20]
if len(words) == len(factors) == 2 and min(factors) > 1 and factors[0] * factors[1] == n:
    sys.exit(42)
Path(sys.argv[3], "judgemessage.txt").write_text(f"These are not two factors of {n}: {words[:3]}"[:200])
sys.exit(43)
