/* Completions for the shells. */
#include "searchd/cli/complete.h"

#include <stdio.h>

#include "common/utf8.h"

int
complete_print(struct yadeapi *api, const char *prefix,
               struct yadeapi_error *error)
{
	struct yadeapi_names *names;
	struct buf lines = { 0 };

	if (yadeapi_complete(api, prefix, 0, &names, error) != 0)
		return -1;
	for (size_t i = 0; i < names->count; i++) {
		utf8_printable(&lines, names->names[i]);
		buf_putc(&lines, '\n');
	}
	fputs(buf_text(&lines), stdout);

	int count = (int)names->count;
	buf_release(&lines);
	yadeapi_names_free(names);
	return count;
}
