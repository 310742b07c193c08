/* Writing text into a CSV file. */
#ifndef COMMON_CSV_H
#define COMMON_CSV_H

#include <stdbool.h>

#include "common/buf.h"

/*
 * Adds one cell in valid UTF-8, quoted if it needs to be or if `quote` is set.
 * Text that a spreadsheet would run as a formula gets a ' in front.
 */
void csv_add_text(struct buf *out, const char *text, bool quote);

#endif
