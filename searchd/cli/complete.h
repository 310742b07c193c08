/* Completions for the shells. */
#ifndef SEARCHD_CLI_COMPLETE_H
#define SEARCHD_CLI_COMPLETE_H

#include "searchd/yadeapi.h"

/* Prints them one a line. Returns how many, or -1. */
int complete_print(struct yadeapi *api, const char *prefix,
                   struct yadeapi_error *error);

#endif
