import sys
from pathlib import Path

number = int(Path(sys.argv[1]).read_text())
for _ in range(int("{{guesses}}")):
    if not (word := sys.stdin.buffer.readline(20).strip()).isdigit():
        sys.exit(43)
    print("correct" if int(word) == number else "higher" if number > int(word) else "lower", flush=True)
    if int(word) == number:
        sys.exit(42)
Path(sys.argv[3], "teammessage.txt").write_text("Your program has used all its guesses.")
sys.exit(43)
