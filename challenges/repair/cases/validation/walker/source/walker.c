/* Follows steps such as NNEW from the origin, and prints where they end. */
#include <stdio.h>
#include <string.h>

static const char compass[] = "NESW";
static const char east[] = {0, 1, 0, -1};
static const char north[] = {1, 0, -1, 0};

int main(int argc, char **argv) {
    int x = 0, y = 0;
    for (const char *step = argv[argc - 1]; *step; step++) {
        const char *found = strchr(compass, *step);
        if (!found)
            return 1;
        x += east[found - compass];
        y += north[found - compass];
    }
    printf("%d %d\n", x, y);
    return 0;
}
