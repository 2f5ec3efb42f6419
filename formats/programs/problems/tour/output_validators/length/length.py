import sys
from pathlib import Path

n, *numbers = map(int, Path(sys.argv[1]).read_text().split())
houses, words = list(zip(numbers[::2], numbers[1::2], strict=True)), sys.stdin.buffer.read().split()
if sorted(words) != sorted(b"%d" % number for number in range(1, n + 1)):
    Path(sys.argv[3], "teammessage.txt").write_text("The round must visit each house once.")
    sys.exit(43)
tour = [houses[int(word) - 1] for word in words]
length = sum(abs(x - tour[index - 1][0]) + abs(y - tour[index - 1][1]) for index, (x, y) in enumerate(tour))
Path(sys.argv[3], "score.txt").write_text(str(length))
sys.exit(42)
