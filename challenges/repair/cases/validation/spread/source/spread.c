/* Prints the mean and the standard deviation of the numbers on its input. */
#include <math.h>
#include <stdio.h>

int main(void) {
    double count = 0, sum = 0, squares = 0;
    for (double x; scanf("%lf", &x) == 1; count++) {
        sum += x;
        squares += x * x;
    }
    if (count == 0)
        return 1;
    double mean = sum / count;
    printf("%.2f %.2f\n", mean, sqrt(squares / count - mean * mean));
    return 0;
}
