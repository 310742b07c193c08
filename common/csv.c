/* Writing text into a CSV file. */
#include "common/csv.h"

#include <string.h>

#include "common/utf8.h"

void
csv_add_text(struct buf *out, const char *text, bool quote)
{
	char first = text[strspn(text, " \n")];
	struct buf valid = { 0 };

	if (first != '\0' && strchr("=+-@\t\r", first) != NULL)
		buf_putc(&valid, '\'');
	utf8_repair(&valid, text, strlen(text));
	quote |= strpbrk(buf_text(&valid), "\",;\t\r\n") != NULL;
	buf_puts(out, quote ? "\"" : "");
	for (const char *p = buf_text(&valid); *p != '\0'; p++) {
		if (*p == '"')
			buf_putc(out, '"');
		buf_putc(out, *p);
	}
	buf_puts(out, quote ? "\"" : "");
	buf_release(&valid);
}
