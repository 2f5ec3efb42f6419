/* Prints each byte of its input in hexadecimal. */
#include <stdio.h>

int main(void) {
    char c;
    while ((c = getchar()) != EOF)
        printf("%02x", c & 0xff);
    putchar('\n');
    return 0;
}
