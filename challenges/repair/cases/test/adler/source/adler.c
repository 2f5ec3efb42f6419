/* Prints the Adler-32 checksum of its input. */
#include <stdio.h>

int main(void) {
    unsigned long low = 1, high = 0;
    for (int c; (c = getchar()) != EOF;) {
        low = (low + c) % 65521;
        high = (high + low) % 65521;
    }
    printf("%08lx\n", high << 16 | low);
    return 0;
}
