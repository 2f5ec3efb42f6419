/* Turns a title into lower-case words with hyphens between them. */
#include <stdio.h>

int main(int argc, char **argv) {
    int has_begun = 0, has_gap = 0;
    for (unsigned char *c = (unsigned char *)argv[argc - 1]; *c; c++) {
        if (!isalnum(*c)) {
            has_gap = has_begun;
            continue;
        }
        printf("%s%c", has_gap ? "-" : "", tolower(*c));
        has_begun = 1;
        has_gap = 0;
    }
    putchar('\n');
    return 0;
}
