/* Base64, with padding and no line breaks. */
#ifndef COMMON_BASE64_H
#define COMMON_BASE64_H

#include "common/buf.h"

void base64_encode(struct buf *out, const void *data, size_t length);

#endif
