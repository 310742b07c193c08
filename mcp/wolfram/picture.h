/* Sizing and converting the pictures that Mathics3 draws. */
#ifndef MCP_WOLFRAM_PICTURE_H
#define MCP_WOLFRAM_PICTURE_H

#include <stdbool.h>

#include "common/buf.h"
#include "common/error.h"

/* In pixels; 0 for a side that follows from the other, or from the picture. */
struct size {
	int width, height;
};

/*
 * Replaces an SVG or PNG by the same picture in `format`, at that size.
 * `scratch` names a file that it may overwrite.
 */
int picture_convert(struct buf *picture, const char *format, struct size size,
                    const char *scratch, struct error *error);

/* False, with the size left alone, if the bytes are not a PNG. */
bool picture_png_size(const struct buf *picture, struct size *size);

#endif
