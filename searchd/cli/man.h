/* Manual pages made from the index. */
#ifndef SEARCHD_CLI_MAN_H
#define SEARCHD_CLI_MAN_H

#include "searchd/yadeapi.h"

/* Prints the page of `path`; for a member, that of its class or module. */
int man_print(struct yadeapi *api, const char *path,
              struct yadeapi_error *error);

/* Writes the page of every class, module and function. */
int man_write_all(struct yadeapi *api, const char *directory,
                  struct yadeapi_error *error);

#endif
