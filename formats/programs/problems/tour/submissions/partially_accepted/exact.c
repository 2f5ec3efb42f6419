/* It tries every round, so it is too slow on all but the smallest cases. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int n, x[100], y[100], tour[100], best[100], is_used[100], shortest = 1 << 30;

int distance(int a, int b) { return abs(x[a] - x[b]) + abs(y[a] - y[b]); }

void extend(int count, int length) {
    int last = tour[count - 1];
    if (count == n && length + distance(last, 0) < shortest) {
        shortest = length + distance(last, 0);
        memcpy(best, tour, sizeof tour);
    }
    for (int house = 1; house < n; house++) {
        if (is_used[house]) continue;
        is_used[house] = 1;
        tour[count] = house;
        extend(count + 1, length + distance(last, house));
        is_used[house] = 0;
    }
}

int main(void) {
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d %d", &x[i], &y[i]);
    extend(1, 0);
    for (int i = 0; i < n; i++) printf("%d ", best[i] + 1);
}
