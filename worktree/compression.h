/* Zstandard frames, for what the checkpoint store keeps. */
#ifndef WORKTREE_COMPRESSION_H
#define WORKTREE_COMPRESSION_H

#include <stdbool.h>

#include "base/buffer.h"

/* A zeroed one is ready. It keeps its tables, which cost more to make than a small file's frame. */
struct compression {
    struct ZSTD_CCtx_s *packer;
    struct ZSTD_DCtx_s *unpacker;
};

/* Appends one frame that holds `bytes`. */
void compression_pack(struct compression *compression, const struct buffer *bytes,
                      struct buffer *out);
/* Appends a frame's content. Fails if the frame is damaged, or holds more than `limit` bytes. */
bool compression_unpack(struct compression *compression, const void *frame, size_t length,
                        size_t limit, struct buffer *out);
void compression_release(struct compression *compression);

#endif
