/* Lays out the paragraphs, lists, fields and code of reStructuredText. */
#ifndef INDEXER_BLOCKS_H
#define INDEXER_BLOCKS_H

#include "indexer/markup.h"

/* Plain text in the form that struct docstring states; the caller owns it. */
char *blocks_render(struct markup *markup, const char *text) NEVER_NULL;

#endif
