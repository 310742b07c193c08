/* Searching, for a caller that has locked the handle. */
#ifndef SEARCHD_SEARCH_H
#define SEARCHD_SEARCH_H

#include "searchd/db.h"

/* Appends the hits; returns the corrected text or null, for the caller. */
char *search_run(struct yadeapi *api, const struct yadeapi_query *query,
                 struct yadeapi_list *list);

#endif
