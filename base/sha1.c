#include "base/sha1.h"

#include <stdint.h>

#include "base/text.h"

#if defined(__APPLE__)
#include <CommonCrypto/CommonDigest.h>
#else
#include <sha1.h>
#endif

enum {
    DIGEST_SIZE = 20
};

char *sha1_hex(const void *bytes, size_t length)
{
    uint8_t digest[DIGEST_SIZE];
#if defined(__APPLE__)
    CC_SHA1(bytes, (CC_LONG)length, digest);
#else
    SHA1_CTX context;
    SHA1Init(&context);
    SHA1Update(&context, bytes, length);
    SHA1Final(digest, &context);
#endif
    return text_hex(digest, sizeof(digest));
}
