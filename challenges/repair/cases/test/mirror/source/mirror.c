/* Prints each line of its input backwards. */
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[4096];
    while (gets(line)) {
        for (size_t i = strlen(line); i > 0; i--)
            putchar(line[i - 1]);
        putchar('\n');
    }
    return 0;
}
