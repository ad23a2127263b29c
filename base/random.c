#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/buffer.h"

char *random_hex(size_t count)
{
    AUTO_FREE unsigned char *bytes = xcalloc(count, 1);
    if (getentropy(bytes, count) != 0) {
        perror("dgc: no source of random numbers");
        abort();
    }
    struct buffer hex = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&hex, "%02x", bytes[i]);
    return buffer_take(&hex);
}
