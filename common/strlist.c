/* A list of strings. */
#include "common/strlist.h"

#include <stdlib.h>
#include <string.h>

#include "common/buf.h"

void
strlist_take(struct strlist *list, char *text)
{
	*PUSH(list->items, list->count) = text;
}

void
strlist_add(struct strlist *list, const char *text)
{
	strlist_take(list, xstrdup(text));
}

void
strlist_add_once(struct strlist *list, const char *text)
{
	if (!strlist_has(list, text))
		strlist_add(list, text);
}

void
strlist_split(struct strlist *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators)) != '\0') {
		size_t length = strcspn(text, separators);

		strlist_take(list, xstrndup(text, length));
		text += length;
	}
}

bool
strlist_has(const struct strlist *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

static int
compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void
strlist_sort(struct strlist *list)
{
	if (list->count > 1)
		qsort(list->items, list->count, sizeof(char *), compare);
}

char *
strlist_join(const struct strlist *list, const char *separator)
{
	struct buf joined = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		if (i > 0)
			buf_puts(&joined, separator);
		buf_puts(&joined, list->items[i]);
	}
	return buf_detach(&joined);
}

void
strlist_release(struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strlist){ 0 };
}
