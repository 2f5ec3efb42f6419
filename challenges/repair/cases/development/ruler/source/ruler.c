/* Prints a ruler of the given length. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int length = argc > 1 ? atoi(argv[1]) : 80;
    for (int column = 1; column <= length; column++)
        putchar(column % 10 == 0 ? '0' + column / 10 % 10 : column % 5 == 0 ? '+' : '-');
    putchar('\n');
    return 0;
}
