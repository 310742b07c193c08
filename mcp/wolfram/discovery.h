/* Where kernels may be. Nothing here starts one. */
#ifndef MCP_WOLFRAM_DISCOVERY_H
#define MCP_WOLFRAM_DISCOVERY_H

#include <stdbool.h>
#include <stddef.h>

struct candidate {
	char *path;
	const char *source; /* a string constant: who named it */
	char *fault;        /* why it is not worth starting, or null */
};

struct candidates {
	struct candidate *items; /* best first */
	size_t count;
};

/* A kernel that is `named` on the command line is the only candidate. */
void discovery_list(const char *named, struct candidates *list);
void discovery_release(struct candidates *list);

/* Whether the program, or a link to it, is named as Mathics3's is. */
bool discovery_is_mathics(const char *path);

#define DISCOVERY_HINT                                                     \
	"Name a kernel with --kernel or MATHEMATICA_EXE. With no Wolfram " \
	"licence, run `pipx install Mathics3` and put mathics on PATH."

#endif
