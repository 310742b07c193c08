/* What the text of a page and its manual page have in common. */
#ifndef SEARCHD_CLI_PARTS_H
#define SEARCHD_CLI_PARTS_H

#include <stdbool.h>

#include "common/buf.h"
#include "searchd/yadeapi.h"

/* A walk over a page's members, by kind and then by owner. Start it zeroed. */
struct member_walk {
	const struct yadeapi_entry *member;
	const char *heading; /* of its kind: "Attributes" */
	bool inherited;
	bool opens_kind;   /* it is the first of its kind */
	bool opens_group;  /* the first of its kind and owner */
	size_t kind, next; /* where the walk goes on */
};

/* Moves to the next member; false past the last. */
bool parts_next_member(const struct yadeapi_page *page,
                       struct member_walk *walk);

/* Adds the entry's flags to a list in words: "read only, hidden". */
void parts_join_flags(struct buf *list, const struct yadeapi_entry *entry);

#endif
