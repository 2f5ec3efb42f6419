/* It walks along the road in steps of one half. */
#include <math.h>
#include <stdio.h>

double posts[1000];

int main(void) {
    int n;
    double length, radius = 0;
    scanf("%d %lf", &n, &length);
    for (int i = 0; i < n; i++) scanf("%lf", &posts[i]);
    for (double x = 0; x <= length; x += 0.5) {
        double nearest = length;
        for (int i = 0; i < n; i++) nearest = fmin(nearest, fabs(posts[i] - x));
        radius = fmax(radius, nearest);
    }
    printf("%.7f\n", radius);
}
