/* The order of path.h, in which trees are listed. */
#include "base/path.h"

static int rank(char character)
{
    if (character == '/')
        return 1;
    return character ? (unsigned char)character + 1 : 0;
}

int path_compare(const char *left, const char *right)
{
    for (; *left && *left == *right; left++)
        right++;
    return rank(*left) - rank(*right);
}
