/* Filling in an error. */
#include "common/error.h"

#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"

void
error_format(struct error *error, const char *code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);

	size_t length = utf8_prefix(text, sizeof(error->message) - 1);
	memcpy(error->message, text, length);
	error->message[length] = '\0';
	error->code = code;
	free(text);
}
