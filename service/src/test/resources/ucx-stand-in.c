/* Stands in for an AArch64 ucx_info. */
#include <stdio.h>

int main(void)
{
    return puts("# Library version: 1.22.0") < 0;
}
