from itertools import pairwise

_, length = map(int, input().split())
posts = sorted(map(int, input().split()))
print(max(posts[0], length - posts[-1], *((right - left) / 2 for left, right in pairwise(posts))))
