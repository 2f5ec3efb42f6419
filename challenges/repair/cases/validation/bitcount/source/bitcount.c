/* Prints the number of bits that are set in each argument. */
#include <nmmintrin.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        printf("%d\n", (int)_mm_popcnt_u64(strtoull(argv[i], NULL, 0)));
    return 0;
}
