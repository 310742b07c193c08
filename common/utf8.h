/* Checking, repairing and cutting UTF-8. */
#ifndef COMMON_UTF8_H
#define COMMON_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#include "common/buf.h"

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"
#define UTF8_BOM "\xEF\xBB\xBF"

/*
 * Decodes the character at the start of `length` bytes and returns its size.
 * Returns 0 if it is cut short, overlong, a surrogate or beyond Unicode.
 */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code);

void utf8_encode(struct buf *out, uint32_t code);

bool utf8_valid(const char *text);

/* The number of characters in valid text. */
size_t utf8_count(const char *text);

/* The longest start of `text` within `limit` bytes that splits no character. */
size_t utf8_prefix(const char *text, size_t limit);

/* Appends the bytes, with U+FFFD in place of each invalid byte and NUL. */
void utf8_repair(struct buf *out, const char *bytes, size_t length);

/*
 * The same for a terminal: control characters other than tab and newline are
 * replaced too, so that the text cannot carry an escape sequence.
 */
void utf8_printable(struct buf *out, const char *text);

#endif
