/* Completions for the shells. */
#include "searchd/cli/complete.h"

#include <stdio.h>

#include "searchd/cli/screen.h"

int
complete_print(struct yadeapi *api, const char *prefix,
               struct yadeapi_error *error)
{
	struct yadeapi_names *names;

	if (yadeapi_complete(api, prefix, 0, &names, error) != 0)
		return -1;
	for (size_t i = 0; i < names->count; i++) {
		screen_verbatim(names->names[i]);
		putchar('\n');
	}
	int count = (int)names->count;
	yadeapi_names_free(names);
	return count;
}
