#include <algorithm>
#include <cstdio>

double posts[1000];

int main() {
    int n;
    double length;
    std::scanf("%d %lf", &n, &length);
    for (int i = 0; i < n; i++) std::scanf("%lf", &posts[i]);
    std::sort(posts, posts + n);
    double radius = std::max(posts[0], length - posts[n - 1]);
    for (int i = 1; i < n; i++) radius = std::max(radius, (posts[i] - posts[i - 1]) / 2);
    std::printf("%.7f\n", radius);
}
