/* A list of strings that it owns. It is usable when zeroed. */
#ifndef COMMON_STRLIST_H
#define COMMON_STRLIST_H

#include <stdbool.h>
#include <stddef.h>

struct strlist {
	char **items;
	size_t count;
};

/* Adds a copy. */
void strlist_add(struct strlist *list, const char *text);

/* Adds a copy, unless the list has that string already. */
void strlist_add_once(struct strlist *list, const char *text);

/* Adds an allocated string, which the list then owns. */
void strlist_take(struct strlist *list, char *text);

/* Adds the non-empty pieces of `text` between any of the `separators`. */
void strlist_split(struct strlist *list, const char *text,
                   const char *separators);

bool strlist_has(const struct strlist *list, const char *text);
void strlist_sort(struct strlist *list);

/* The caller owns the result. */
char *strlist_join(const struct strlist *list, const char *separator);

void strlist_release(struct strlist *list);

#endif
