/* Reading /proc/net/tcp. */
#include "common/sockets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/strlist.h"

enum column {
	LOCAL = 1,
	STATE = 3,
	USER = 7
};

#define STATE_LISTEN "0A"

static void
count_listeners(const char *table, unsigned port, int *ours, int *others)
{
	FILE *stream = fopen(table, "re");
	char line[512];

	while (stream != NULL && fgets(line, sizeof(line), stream) != NULL) {
		struct strlist columns = { 0 };

		strlist_split(&columns, line, " ");
		const char *colon = columns.count > USER
		                        ? strchr(columns.items[LOCAL], ':')
		                        : NULL;
		if (colon != NULL && strtoul(colon + 1, NULL, 16) == port &&
		    strcmp(columns.items[STATE], STATE_LISTEN) == 0) {
			unsigned long user =
			    strtoul(columns.items[USER], NULL, 10);

			++*(user == 0 || user == geteuid() ? ours : others);
		}
		strlist_release(&columns);
	}
	if (stream != NULL)
		fclose(stream);
}

bool
sockets_trusted_listener(unsigned port)
{
	int ours = 0, others = 0;

	count_listeners("/proc/net/tcp", port, &ours, &others);
	count_listeners("/proc/net/tcp6", port, &ours, &others);
	return ours > 0 && others == 0;
}
