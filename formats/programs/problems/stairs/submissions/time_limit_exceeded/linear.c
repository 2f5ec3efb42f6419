#include <stdio.h>

int main(void) {
    long long n, a = 0, b = 1;
    scanf("%lld", &n);
    while (n--) {
        long long next = (a + b) % 1000000007;
        a = b;
        b = next;
    }
    printf("%lld\n", b);
}
