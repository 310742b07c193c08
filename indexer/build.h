/* The steps from a YADE to a saved index. */
#ifndef INDEXER_BUILD_H
#define INDEXER_BUILD_H

#include "common/error.h"
#include "common/launcher.h"

struct build {
	struct launcher launcher;
	const char *output;
	const char *corpus;
	const char *manual, *examples; /* null to look beside YADE */
	void (*progress)(const char *stage, size_t done, size_t total);
	void (*notice)(const char *message);
};

/* On success, `report` is a line for the user, which the caller frees. */
int build_index(const struct build *build, char **report, struct error *error);

#endif
