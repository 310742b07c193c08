/* Any text as mdoc input that renders as that same text. */
#ifndef SEARCHD_CLI_MAN_ROFF_H
#define SEARCHD_CLI_MAN_ROFF_H

#include <stdbool.h>

#include "common/buf.h"

struct roff {
	struct buf out;
	bool fresh; /* nothing has followed the last heading or item yet */
};

/* A line of macros that is the caller's own, such as ".El". */
void roff_macro(struct roff *roff, const char *line);

/* The same for a line that opens a section, a subsection or an item. */
void roff_open(struct roff *roff, const char *line);

/* The text as one argument of a macro. The caller owns the result. */
char *roff_argument(const char *text);

/* The text for .Nm or .Nd, which whatis reads. The caller owns the result. */
char *roff_whatis(const char *text);

/* Leaves a blank line before what comes next, unless that comes first. */
void roff_paragraph(struct roff *roff);

/* Running text, in the current paragraph. */
void roff_words(struct roff *roff, const char *text);

/* Text in the form of an entry's `doc`; null is as empty. */
void roff_text(struct roff *roff, const char *text);

#endif
