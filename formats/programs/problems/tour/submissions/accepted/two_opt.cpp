// It reverses parts of the round for as long as that makes it shorter.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

int x[100], y[100], tour[101];

int distance(int i, int j) { return std::abs(x[tour[i]] - x[tour[j]]) + std::abs(y[tour[i]] - y[tour[j]]); }

int main() {
    int n;
    std::scanf("%d", &n);
    for (int i = 0; i < n; i++) std::scanf("%d %d", &x[i], &y[i]), tour[i] = i;
    for (bool improved = true; improved;) {
        improved = false;
        for (int i = 1; i < n; i++)
            for (int j = i + 1; j < n; j++)
                if (distance(i - 1, j) + distance(i, j + 1) < distance(i - 1, i) + distance(j, j + 1))
                    std::reverse(tour + i, tour + j + 1), improved = true;
    }
    for (int i = 0; i < n; i++) std::printf("%d ", tour[i] + 1);
}
