/* Words for the labels of reStructuredText: ":param int n:", "note". */
#ifndef INDEXER_FIELDS_H
#define INDEXER_FIELDS_H

#include <stdbool.h>

#include "common/buf.h"

/*
 * If `line` begins a field, adds its label, such as "n (int):", and returns
 * the rest of the line; otherwise returns null. `deeper` says that the next
 * line is indented more, as the definition of a term is.
 */
const char *fields_label(const char *line, bool deeper, struct buf *label);

/* Adds the name of a field or directive as a heading: "See also:". */
void fields_heading(struct buf *label, const char *name, size_t length);

#endif
