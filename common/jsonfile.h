/* Files that hold one JSON value. */
#ifndef COMMON_JSONFILE_H
#define COMMON_JSONFILE_H

#include "common/json.h"

#define JSONFILE_LIMIT (64 << 20)

/* The file `name` in a directory; null if it is missing or not JSON. */
cJSON *jsonfile_read(const char *directory, const char *name);

/* Replaces it whole, for the user's eyes only. */
int jsonfile_write(const char *directory, const char *name, const cJSON *value,
                   struct error *error);

#endif
