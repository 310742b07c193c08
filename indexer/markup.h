/* Removes the inline markup of reStructuredText, as YADE extends it. */
#ifndef INDEXER_MARKUP_H
#define INDEXER_MARKUP_H

#include "common/buf.h"
#include "common/strlist.h"

/* What markup says beside its words. It is usable when zeroed. */
struct markup {
	unsigned flags;          /* enum yadeapi_flag */
	struct strlist see_also; /* the first 256 different targets */
};

/* Appends one paragraph as plain text, in time linear in its length. */
void markup_inline(struct markup *markup, const char *text, struct buf *out);

#endif
