/* The page of a class, module or function as mdoc. */
#ifndef SEARCHD_CLI_MAN_PAGE_H
#define SEARCHD_CLI_MAN_PAGE_H

#include <stdbool.h>

#include "searchd/yadeapi.h"

#define MAN_SECTION "3yade"

bool man_has_page(const struct yadeapi_entry *entry);

/* What man(1) knows the page by. The caller owns the result. */
char *man_name(const struct yadeapi_entry *entry);

/* The caller owns the result. */
char *man_format(const struct yadeapi *api, const struct yadeapi_page *page);

#endif
