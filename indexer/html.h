/* The HTML that Sphinx makes, as plain text. */
#ifndef INDEXER_HTML_H
#define INDEXER_HTML_H

#include <libxml/tree.h>

#include "common/strlist.h"

/* Borrowed; empty if the node has no such attribute. */
const char *html_attribute(const xmlNode *node, const char *name);

/* Newer Sphinx has an element for it, and older a class. */
bool html_is_section(const xmlNode *node);
bool html_is_heading(const xmlNode *node);

/*
 * The text in a node, without its heading and subsections, in the form of a
 * symbol's `doc`. Formulas stay LaTeX, in dollars. The symbols that it links
 * to are added to `references`, once for each link. The caller owns the result.
 */
char *html_text(const xmlNode *node, struct strlist *references);

#endif
