/* It never flushes, so the judge never sees its guess. */
#include <stdio.h>

int main(void) {
    char reply[16];
    printf("500\n");
    scanf("%15s", reply);
}
