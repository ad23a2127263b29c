#include "worktree/compression.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    FAST_LEVEL = 1
};

void compression_pack(struct compression *compression, const struct buffer *bytes,
                      struct buffer *out)
{
    if (!compression->packer && !(compression->packer = ZSTD_createCCtx()))
        abort();
    size_t room = ZSTD_compressBound(bytes->length);
    size_t length = ZSTD_compressCCtx(compression->packer, buffer_reserve(out, room), room,
                                      buffer_text(bytes), bytes->length, FAST_LEVEL);
    /* With that much room, only memory can run out. */
    if (ZSTD_isError(length))
        abort();
    buffer_resize(out, out->length + length);
}

bool compression_unpack(struct compression *compression, const void *frame, size_t length,
                        size_t limit, struct buffer *out)
{
    /* The values for an error and for an unknown size are above any limit. */
    unsigned long long size = ZSTD_getFrameContentSize(frame, length);
    if (size > limit)
        return false;
    if (!compression->unpacker && !(compression->unpacker = ZSTD_createDCtx()))
        abort();
    char *content = buffer_reserve(out, (size_t)size);
    bool whole =
        ZSTD_decompressDCtx(compression->unpacker, content, (size_t)size, frame, length) == size;
    buffer_resize(out, out->length + (whole ? (size_t)size : 0));
    return whole;
}

void compression_release(struct compression *compression)
{
    ZSTD_freeCCtx(compression->packer);
    ZSTD_freeDCtx(compression->unpacker);
    *compression = (struct compression){0};
}
