/* Allocation that cannot fail. */
#include "common/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *
xcheck(void *allocated)
{
	if (allocated == NULL) {
		fprintf(stderr, "%s: out of memory\n",
		        program_invocation_short_name);
		_exit(2);
	}
	return allocated;
}

void *
xmalloc(size_t size)
{
	return xcheck(malloc(size ? size : 1));
}

void *
xcalloc(size_t count, size_t size)
{
	return xcheck(calloc(count ? count : 1, size ? size : 1));
}

void *
xreallocarray(void *old, size_t count, size_t size)
{
	return xcheck(reallocarray(old, count ? count : 1, size));
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *
xgrow(void *array, size_t count, size_t size)
{
	if ((count & (count - 1)) == 0)
		array = xreallocarray(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

char *
xstrdup(const char *text)
{
	return xcheck(strdup(text));
}

char *
xstrndup(const char *text, size_t length)
{
	return xcheck(strndup(text, length));
}

char *
xvasprintf(const char *format, va_list args)
{
	char *text;

	return xcheck(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *
xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}
