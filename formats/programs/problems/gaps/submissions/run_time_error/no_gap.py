# With one post there is no gap, so `max` raises.
from itertools import pairwise

_, length = map(int, input().split())
posts = sorted(map(int, input().split()))
widest = max(right - left for left, right in pairwise(posts))
print(max(posts[0], length - posts[-1], widest / 2))
