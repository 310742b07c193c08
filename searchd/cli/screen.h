/* Text on standard output: wrapped, highlighted, and safe for a terminal. */
#ifndef SEARCHD_CLI_SCREEN_H
#define SEARCHD_CLI_SCREEN_H

#include "common/strlist.h"

enum style {
	PLAIN,
	BOLD,
	FAINT
};

struct screen {
	size_t width;
	bool colour;
	size_t column;
	size_t indent; /* of the lines that wrapping begins */
	bool space_pending;
	struct strlist marks; /* stems to highlight */
	struct sb_stemmer *stemmer;
};

void screen_init(struct screen *screen);
void screen_release(struct screen *screen);

/* Highlights the words of `text` from now on. */
void screen_mark(struct screen *screen, const char *text);

/* Begins a line at column `first`; its continuations begin at `rest`. */
void screen_begin(struct screen *screen, size_t first, size_t rest);
void screen_write(struct screen *screen, enum style style, const char *text);
void screen_end(struct screen *screen);

/* Whole paragraphs, one a line. Indented lines are left unwrapped. */
void screen_text(struct screen *screen, size_t indent, const char *text);

/* Text whose lines must stay as they are, such as a script. */
void screen_verbatim(const char *text);

#endif
