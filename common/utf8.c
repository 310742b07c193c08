/* Checking, repairing and cutting UTF-8. */
#include "common/utf8.h"

#include <string.h>

static bool
is_continuation(char c)
{
	return ((unsigned char)c & 0xC0) == 0x80;
}

size_t
utf8_decode(const char *bytes, size_t length, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };

	if (length == 0)
		return 0;
	unsigned char lead = (unsigned char)bytes[0];
	if (lead < 0x80) {
		*code = lead;
		return 1;
	}
	size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
	if (lead < 0xC0 || lead > 0xF4 || size > length)
		return 0;
	uint32_t value = lead & (0x7FU >> size);
	for (size_t i = 1; i < size; i++) {
		if (!is_continuation(bytes[i]))
			return 0;
		value = value << 6 | ((unsigned char)bytes[i] & 0x3FU);
	}
	if (value < smallest[size] || value > 0x10FFFF ||
	    (value >= 0xD800 && value <= 0xDFFF))
		return 0;
	*code = value;
	return size;
}

void
utf8_encode(struct buf *out, uint32_t code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_putc(out, (char)((more ? 0xFF80U >> more : 0) | code >> 6 * more));
	while (more-- > 0)
		buf_putc(out, (char)(0x80 | (code >> 6 * more & 0x3F)));
}

bool
utf8_valid(const char *text)
{
	uint32_t code;

	for (size_t left = strlen(text), size; left > 0; left -= size) {
		size = (unsigned char)*text < 0x80
		           ? 1
		           : utf8_decode(text, left, &code);
		if (size == 0)
			return false;
		text += size;
	}
	return true;
}

size_t
utf8_count(const char *text)
{
	size_t count = 0;

	for (; *text != '\0'; text++)
		count += !is_continuation(*text);
	return count;
}

size_t
utf8_prefix(const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	for (int i = 0; i < 3 && length > 0 && is_continuation(text[length]);
	     i++)
		length--;
	return length;
}

static bool
is_not_nul(uint32_t code)
{
	return code != 0;
}

static bool
is_printable(uint32_t code)
{
	return code == '\t' || code == '\n' || (code >= ' ' && code < 0x7F) ||
	       code >= 0xA0;
}

static void
filter(struct buf *out, const char *bytes, size_t length,
       bool (*keep)(uint32_t))
{
	size_t start = 0;

	for (size_t at = 0; at < length;) {
		uint32_t code;
		size_t size = utf8_decode(bytes + at, length - at, &code);

		if (size > 0 && keep(code)) {
			at += size;
			continue;
		}
		buf_add(out, bytes + start, at - start);
		buf_puts(out, UTF8_REPLACEMENT);
		start = at += size ? size : 1;
	}
	buf_add(out, bytes + start, length - start);
}

void
utf8_repair(struct buf *out, const char *bytes, size_t length)
{
	filter(out, bytes, length, is_not_nul);
}

void
utf8_printable(struct buf *out, const char *text)
{
	filter(out, text, strlen(text), is_printable);
}
