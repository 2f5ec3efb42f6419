#include <stdio.h>

int main(void) {
    long long n, a = 2;
    scanf("%lld", &n);
    while (n % a) a++;
    printf("%lld %lld\n", n / a, a);
}
