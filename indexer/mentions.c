/*
 * Finding identifiers in a script. This is a scanner and not a parser, because
 * some of YADE's examples are still Python 2.
 */
#include "indexer/mentions.h"

#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/text.h"

#define DEEPEST 64

struct scanner {
	const char *at;
	int line;
	int last; /* the mention that the expression so far ends with, or -1 */
	bool dotted;
	int openers[DEEPEST]; /* `last` at each open bracket */
	int depth;
	struct mentions *mentions;
};

static void
skip_string(struct scanner *scanner)
{
	const char *quote = scanner->at, *p;
	size_t width = quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;

	for (p = quote + width; *p != '\0'; p++) {
		if (strncmp(p, quote, width) == 0) {
			p += width;
			break;
		}
		if (*p == '\n' && width == 1)
			break;
		if (*p == '\\' && p[1] != '\0')
			p++;
		scanner->line += *p == '\n';
	}
	scanner->at = p;
	scanner->last = -1;
}

static void
read_name(struct scanner *scanner, size_t length)
{
	struct mentions *mentions = scanner->mentions;
	const char *next =
	    scanner->at + length + strspn(scanner->at + length, " \t");
	bool keyword = next[0] == '=' && next[1] != '=' && !scanner->dotted &&
	               scanner->depth > 0 && scanner->depth <= DEEPEST;

	*PUSH(mentions->items, mentions->count) = (struct mention){
		.name = xstrndup(scanner->at, length),
		.line = scanner->line,
		.dotted = scanner->dotted,
		.called = next[0] == '(',
		.receiver = scanner->dotted ? scanner->last : -1,
		.callee = keyword ? scanner->openers[scanner->depth - 1] : -1,
	};
	scanner->last = (int)mentions->count - 1;
	scanner->dotted = false;
	scanner->at += length;
}

static void
read_mark(struct scanner *scanner)
{
	char c = *scanner->at++;
	int last = scanner->last;

	scanner->line += c == '\n';
	scanner->dotted = c == '.';
	if (c != '.' && c != ' ')
		scanner->last = -1;
	if (strchr("([{", c) != NULL && scanner->depth++ < DEEPEST)
		scanner->openers[scanner->depth - 1] = last;
	if (strchr(")]}", c) != NULL && scanner->depth > 0 &&
	    --scanner->depth < DEEPEST)
		scanner->last = scanner->openers[scanner->depth];
}

void
mentions_read(const char *script, struct mentions *mentions)
{
	struct scanner scanner = {
		.at = script,
		.line = 1,
		.last = -1,
		.mentions = mentions,
	};

	*mentions = (struct mentions){ 0 };
	for (char c; (c = *scanner.at) != '\0';) {
		if (c == '#')
			scanner.at += strcspn(scanner.at, "\n");
		else if (c == '"' || c == '\'')
			skip_string(&scanner);
		else if (is_digit(c))
			scanner.at += strspn(scanner.at, "0123456789.eE");
		else if (is_ident(c))
			read_name(&scanner, text_ident_length(scanner.at));
		else
			read_mark(&scanner);
	}
}

void
mentions_release(struct mentions *mentions)
{
	for (size_t i = 0; i < mentions->count; i++)
		free(mentions->items[i].name);
	free(mentions->items);
	*mentions = (struct mentions){ 0 };
}
