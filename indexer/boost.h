/* The signatures that Boost.Python writes into docstrings. */
#ifndef INDEXER_BOOST_H
#define INDEXER_BOOST_H

#include "common/strlist.h"

/*
 * Adds each overload's signature, as Python would spell it, and its text,
 * still with markup. Neither list gets a repeat, or more than 256 items. A
 * docstring without signatures is one text.
 */
void boost_split(const char *raw, bool drop_self, struct strlist *signatures,
                 struct strlist *texts);

#endif
