#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

char *random_hex(size_t count)
{
    AUTO_FREE unsigned char *bytes = xcalloc(count, 1);
    if (getentropy(bytes, count) != 0) {
        perror("dgc: no source of random numbers");
        abort();
    }
    return text_hex(bytes, count);
}
