/* Escaping and filling text for mandoc and groff. */
#include "searchd/cli/man_roff.h"

#include <stdlib.h>
#include <string.h>

#include "common/strlist.h"
#include "common/text.h"
#include "common/utf8.h"

#define SOURCE_WIDTH 76 /* mandoc finds fault with longer lines of text */
#define LONG_WORD 64    /* longer ones may be broken after punctuation */
#define TAB_WIDTH 8

/* Formatters would read these as syntax, or set them as typography. */
static const char *
escape_of(char c)
{
	switch (c) {
	case '\\':
		return "\\e";
	case '-':
		return "\\-";
	case '\'':
		return "\\(aq";
	case '"':
		return "\\(dq";
	case '`':
		return "\\(ga";
	case '^':
		return "\\(ha";
	case '~':
		return "\\(ti";
	default:
		return NULL;
	}
}

/* mandoc takes "f()" and "OpenBSD" for markup that the author forgot. */
static bool
looks_like_markup(const char *rest)
{
	return text_starts(rest, "()") || text_starts(rest, "BSD") ||
	       text_starts(rest, "nFly");
}

enum escaping {
	WHOLE,
	BREAKABLE,
	KEEP_UTF8 /* apropos would show \[u2026] as it is written */
};

static void
escape(struct buf *out, const char *text, enum escaping how)
{
	struct buf safe = { 0 };
	uint32_t code;

	utf8_printable(&safe, text);
	for (size_t i = 0, size; i < safe.length; i += size) {
		const char *p = safe.data + i;

		size = utf8_decode(p, safe.length - i, &code);
		if (size > 1 && how == KEEP_UTF8)
			buf_add(out, p, size);
		else if (size > 1)
			buf_printf(out, "\\[u%04X]", code);
		else if (escape_of(*p) != NULL)
			buf_puts(out, escape_of(*p));
		else
			buf_putc(out, (char)(is_space(*p) ? ' ' : *p));
		if (looks_like_markup(p))
			buf_puts(out, "\\&");
		if (how == BREAKABLE && strchr(",/([{=+_", *p) != NULL)
			buf_puts(out, "\\:");
	}
	buf_release(&safe);
}

void
roff_macro(struct roff *roff, const char *line)
{
	buf_printf(&roff->out, "%s\n", line);
	roff->fresh = false;
}

void
roff_open(struct roff *roff, const char *line)
{
	roff_macro(roff, line);
	roff->fresh = true;
}

/* \& keeps it from being a macro's name, or punctuation at either end. */
char *
roff_argument(const char *text)
{
	struct buf out = { 0 };

	buf_puts(&out, "\"\\&");
	escape(&out, text, WHOLE);
	buf_puts(&out, "\\&\"");
	return buf_detach(&out);
}

char *
roff_whatis(const char *text)
{
	struct buf out = { 0 };
	size_t length = strlen(text);

	if (length < 4 && (length == 0 || !is_lower(text[0])))
		buf_puts(&out, "\\&");
	escape(&out, text, KEEP_UTF8);
	if (length > 0 && !is_ident(text[length - 1]))
		buf_puts(&out, "\\&");
	return buf_detach(&out);
}

void
roff_paragraph(struct roff *roff)
{
	if (!roff->fresh)
		roff_open(roff, ".Pp");
}

static bool
may_end_sentence(const char *word)
{
	size_t length = strlen(word);

	while (length > 0 && strchr(")]*", word[length - 1]) != NULL)
		length--;
	return length > 0 && strchr(".!?", word[length - 1]) != NULL;
}

static void
end_line(struct roff *roff, struct buf *line)
{
	if (line->length > 0)
		roff_macro(roff, buf_text(line));
	buf_truncate(line, 0);
}

/* Each sentence begins a line, and no other full stop ends one. */
void
roff_words(struct roff *roff, const char *text)
{
	struct strlist words = { 0 };
	struct buf line = { 0 }, word = { 0 };

	strlist_split(&words, text, TEXT_SPACE);
	for (size_t i = 0; i < words.count; i++) {
		const char *raw = words.items[i];
		bool stop = may_end_sentence(raw);
		bool last = i + 1 == words.count ||
		            (stop && is_upper(words.items[i + 1][0]));

		buf_truncate(&word, 0);
		buf_puts(&word, raw[0] == '.' ? "\\&" : "");
		escape(&word, raw, strlen(raw) > LONG_WORD ? BREAKABLE : WHOLE);
		buf_puts(&word, stop && !last ? "\\&" : "");
		if (line.length + 1 + word.length > SOURCE_WIDTH)
			end_line(roff, &line);
		buf_join(&line, " ", buf_text(&word));
		if (last)
			end_line(roff, &line);
	}
	buf_release(&word);
	buf_release(&line);
	strlist_release(&words);
}

static void
put_literal(struct roff *roff, const char *text)
{
	struct buf line = { 0 };

	for (const char *p = text; *p != '\0'; p++)
		if (*p == '\t')
			buf_printf(&line, "%*s",
			           (int)(TAB_WIDTH - line.length % TAB_WIDTH),
			           "");
		else
			buf_putc(&line, *p);
	while (line.length > 0 && is_space(line.data[line.length - 1]))
		buf_truncate(&line, line.length - 1);
	buf_puts(&roff->out, "\\&");
	escape(&roff->out, buf_text(&line), WHOLE);
	roff_macro(roff, "");
	buf_release(&line);
}

enum block {
	PROSE,
	LITERAL,
	BULLETS
};

static void
end_block(struct roff *roff, enum block block)
{
	if (block != PROSE)
		roff_macro(roff, block == LITERAL ? ".Ed" : ".El");
}

static void
begin_block(struct roff *roff, enum block block, bool spaced)
{
	if (block == LITERAL)
		roff_macro(roff, spaced && !roff->fresh
		                     ? ".Bd -literal"
		                     : ".Bd -literal -compact");
	else if (spaced)
		roff_paragraph(roff);
	if (block == BULLETS)
		roff_macro(roff, ".Bl -dash -compact");
}

void
roff_text(struct roff *roff, const char *text)
{
	char *copy = xstrdup(text ? text : "");
	enum block open = PROSE;
	bool spaced = true;

	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
		if (line[strspn(line, TEXT_SPACE)] == '\0') {
			spaced = true;
			continue;
		}
		enum block block = is_space(line[0])         ? LITERAL
		                   : text_starts(line, "- ") ? BULLETS
		                                             : PROSE;
		if (block != open || spaced) {
			end_block(roff, open);
			begin_block(roff, block, spaced);
		} else if (block == PROSE) {
			roff_macro(roff, ".br");
		}
		if (block == BULLETS)
			roff_macro(roff, ".It");
		if (block == LITERAL)
			put_literal(roff, line);
		else
			roff_words(roff, block == BULLETS ? line + 2 : line);
		open = block;
		spaced = false;
	}
	end_block(roff, open);
	free(copy);
}
