// Its table is too large for the last group.
#include <cstdio>
#include <vector>

int main() {
    long long n;
    std::scanf("%lld", &n);
    std::vector<int> ways(n + 1, 1);
    for (long long i = 2; i <= n; i++) ways[i] = (ways[i - 1] + ways[i - 2]) % 1000000007;
    std::printf("%d\n", ways[n]);
}
