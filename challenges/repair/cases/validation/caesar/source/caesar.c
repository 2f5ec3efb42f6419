/* Shifts the letters of its input by the given number of places. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int shift = (atoi(argv[argc - 1]) % 26 + 26) % 26;
    for (int c; (c = getchar()) != EOF;) {
        int first = isupper(c) ? 'A' : 'a';
        putchar(isalpha(c) ? first + (c - first + shift) % 26 : c);
    }
    return 0;
}
