/*
 * Inline markup. Docstrings are often not valid reStructuredText, so common
 * slips are read as they were meant, and what is never closed stays as text.
 * Each reader below returns where to go on, or null if it read nothing.
 */
#include "indexer/markup.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "indexer/scan.h"
#include "searchd/yadeapi.h"

#define MAX_REFERENCES 256
#define MAX_ROLE_NAME 24

struct paragraph {
	struct markup *markup;
	struct buf *out;
	const char *start;
	size_t stars;    /* of the emphasis that is open; 0 if none is */
	size_t stars_at; /* where they are in `out` */
	bool no_literal; /* a search for `` has reached the end */
};

static const struct {
	const char *name;
	const char *words;
	unsigned flag;
} substitutions[] = {
	{ "|yupdate|", "(auto-updated)", YADEAPI_COMPUTED },
	{ "|ycomp|", "(auto-computed)", YADEAPI_COMPUTED },
	{ "|ydeprecated|", "(deprecated)", YADEAPI_DEPRECATED },
};

/* Unlike strchr() under a sanitizer, this reads no further than the match. */
static const char *
find(const char *at, const char *delimiter)
{
	for (; *at; at++)
		if (*at == *delimiter && text_starts(at, delimiter))
			return at;
	return NULL;
}

static bool
begins_word(const struct paragraph *p, const char *at)
{
	return at == p->start || !is_ident(at[-1]);
}

/* Adds a name with dots for ::, and without the backslashes of escapes. */
static void
add_name(struct buf *out, const char *name)
{
	bool formula = false;

	while (*name) {
		if (*name == '$')
			formula = !formula;
		if (!formula && *name == '\\' && name[1] && !is_alpha(name[1]))
			name++;
		if (!formula && scan_take(&name, "::"))
			buf_putc(out, '.');
		else
			buf_putc(out, *name++);
	}
}

static void
add_reference(struct paragraph *p, const char *label, const char *target)
{
	struct strlist *see_also = &p->markup->see_also;
	struct buf dotted = { 0 };

	add_name(&dotted, target + strspn(target, "~."));
	const char *name = buf_text(&dotted);
	scan_take(&name, "yade.");
	scan_take(&name, "wrapper.");
	add_name(p->out, *label ? label : name);

	size_t length = 0;
	while (is_ident(name[length]) || name[length] == '.')
		length++;
	if (length > 0 && (!name[length] || name[length] == '(') &&
	    see_also->count < MAX_REFERENCES) {
		char *id = xstrndup(name, length - (name[length - 1] == '.'));

		strlist_add_once(see_also, id);
		free(id);
	}
	buf_release(&dotted);
}

/* Adds the content of a role that may be written as "label <target>". */
static void
add_link(struct paragraph *p, const char *role, const char *content)
{
	const char *end = content + strlen(content);
	const char *angle = strrchr(content, '<');
	bool labelled = angle && end[-1] == '>';
	char *label = scan_copy(content, labelled ? angle : content);
	char *target =
	    labelled ? scan_copy(angle + 1, end - 1) : scan_copy(content, end);

	if (text_equal(role, "yref"))
		add_reference(p, label, target);
	else if (!*label)
		buf_puts(p->out, target + (*target == '~'));
	else if (!*role || text_equal(role, "ysrc"))
		buf_printf(p->out, text_equal(label, target) ? "%s" : "%s (%s)",
		           label, target);
	else
		add_name(p->out, label);
	free(label);
	free(target);
}

/* Reads `content` at `at`; the role is empty if none was named. */
static const char *
read_interpreted(struct paragraph *p, const char *role, const char *at)
{
	const char *end = find(at + 1, "`");

	if (!end)
		return NULL;
	/* If that backquote opens another role, this one ends at its >. */
	const char *angle = *role && end[-1] == ':'
	                        ? memchr(at, '>', (size_t)(end - at))
	                        : NULL;
	char *content = scan_copy(at + 1, angle ? angle + 1 : end);

	end = (angle ? angle : end) + 1;
	bool link = !*role && *end == '_';

	if (link)
		end += end[1] == '_' ? 2 : 1;
	if (text_equal(role, "math"))
		buf_printf(p->out, "$%s$", content);
	else if (text_equal(role, "sub") || text_equal(role, "sup"))
		buf_printf(p->out, "%c%s", role[2] == 'b' ? '_' : '^', content);
	else if (text_equal(role, "code") || (!*role && !link))
		buf_puts(p->out, content);
	else
		add_link(p, role, content);
	free(content);
	return end;
}

/* :yref: with a space after it, or a colon or its backquotes missing. */
static const char *
read_loose_reference(struct paragraph *p, const char *at)
{
	scan_take(&at, ":");
	if (!scan_take(&at, "yref"))
		return NULL;
	if (!scan_take(&at, ":") && *at != '`')
		return NULL;
	at = scan_space(at);
	if (*at == '`') {
		const char *end = read_interpreted(p, "yref", at);

		return end ? end : at + 1;
	}
	const char *end = at;
	while (is_ident(*end) || (*end == '.' && is_ident(end[1])) ||
	       text_starts(end, "::"))
		end += *end == ':' ? 2 : 1;
	char *target = scan_copy(at, end);
	add_reference(p, "", target);
	free(target);
	return end + (*end == '`' && !is_ident(end[1]));
}

static const char *
read_role(struct paragraph *p, const char *at)
{
	const char *end = read_loose_reference(p, at);
	char role[MAX_ROLE_NAME + 1] = "";
	size_t length = 0;

	if (end)
		return end;
	at++;
	scan_take(&at, "py:");
	while (length < MAX_ROLE_NAME && is_lower(*at))
		role[length++] = *at++;
	if (length == 0 || !text_starts(at, ":`") || at[2] == '`')
		return NULL;
	return read_interpreted(p, role, at + 1);
}

/* In prose too, Class::member is what a Python user calls Class.member. */
static const char *
read_scope(struct paragraph *p, const char *at)
{
	const char *word = at;

	if (at[1] != ':' || !is_alpha(at[2]))
		return NULL;
	while (!begins_word(p, word))
		word--;
	if (!is_upper(*word))
		return NULL;
	buf_putc(p->out, '.');
	return at + 2;
}

/* ``code``, or a quotation that closes as in TeX: ``word''. */
static const char *
read_literal(struct paragraph *p, const char *at)
{
	const char *word = at + text_ident_length(at);
	const char *end = NULL;

	if (word > at && text_starts(word, "''"))
		end = word;
	else if (!p->no_literal)
		end = find(at, "``");
	if (!end) {
		p->no_literal = true;
		return at;
	}
	buf_add(p->out, at, (size_t)(end - at));
	return end + 2;
}

/* After a word, a backquote opens nothing: it is an apostrophe or a stray. */
static const char *
read_backquote(struct paragraph *p, const char *at)
{
	if (at > p->start && (is_alnum(at[-1]) || at[-1] == '>')) {
		if (is_alpha(at[1]))
			buf_putc(p->out, '\'');
		return at + strspn(at, "`_");
	}
	if (at[1] == '`')
		return read_literal(p, at + 2);
	const char *end = read_interpreted(p, "", at);

	return end ? end : at + 1;
}

static const char *
read_formula(struct paragraph *p, const char *at)
{
	const char *end = find(at + (at[1] == '$' ? 2 : 1), "$");

	if (!end)
		return NULL;
	end += at[1] == '$' && end[1] == '$' ? 2 : 1;
	buf_add(p->out, at, (size_t)(end - at));
	return end;
}

/* Stars go out as text, and are taken back when their partners turn up. */
static const char *
read_stars(struct paragraph *p, const char *at)
{
	struct buf *out = p->out;
	size_t count = strspn(at, "*");
	const char *end = at + count;
	char before = (char)(at == p->start ? ' ' : at[-1]);
	bool opens = (before & 0x80) || strchr(" ([{\"'/-:,=.", before);

	if (p->stars == count && !is_space(before) && !is_alnum(*end)) {
		char *open = out->data + p->stars_at;

		memmove(open, open + count, out->length - p->stars_at - count);
		buf_truncate(out, out->length - count);
		p->stars = 0;
		return end;
	}
	if (count <= 2 && opens && *end && !is_space(*end)) {
		p->stars = count;
		p->stars_at = out->length;
	}
	buf_add(out, at, count);
	return end;
}

static const char *
read_citation(struct paragraph *p, const char *at)
{
	const char *end = at + 1;

	while (is_ident(*end) || (*end && strchr("-#. ", *end)))
		end++;
	if (end == at + 1 || !text_starts(end, "]_") || is_alnum(end[2]) ||
	    end[2] == '{')
		return NULL;
	buf_add(p->out, at, (size_t)(end + 1 - at));
	return end + 2;
}

static const char *
read_substitution(struct paragraph *p, const char *at)
{
	for (size_t i = 0; i < COUNT(substitutions); i++) {
		if (!scan_take(&at, substitutions[i].name))
			continue;
		p->markup->flags |= substitutions[i].flag;
		buf_puts(p->out, substitutions[i].words);
		return at;
	}
	return NULL;
}

static const char *
read_escape(struct paragraph *p, const char *at)
{
	if (scan_take(&at, "\\ "))
		return at;
	/* TeX's opening quotation mark, which '' closes. */
	if (scan_take(&at, "\\`\\`")) {
		buf_puts(p->out, "''");
		return at;
	}
	if (!at[1] || !strchr("*`_|$:<>", at[1]))
		return NULL;
	buf_putc(p->out, at[1]);
	return at + 2;
}

static const char *
read_markup(struct paragraph *p, const char *at)
{
	const char *end;

	switch (*at) {
	case ':':
		end = read_role(p, at);
		return end ? end : read_scope(p, at);
	case 'y':
		return begins_word(p, at) ? read_loose_reference(p, at) : NULL;
	case '`':
		return read_backquote(p, at);
	case '$':
		return read_formula(p, at);
	case '*':
		return read_stars(p, at);
	case '[':
		return read_citation(p, at);
	case '|':
		return read_substitution(p, at);
	case '\\':
		return read_escape(p, at);
	default:
		return NULL;
	}
}

void
markup_inline(struct markup *markup, const char *text, struct buf *out)
{
	struct paragraph p = { .markup = markup, .out = out, .start = text };

	while (*text) {
		const char *end = read_markup(&p, text);

		if (end)
			text = end;
		else
			buf_putc(out, *text++);
	}
}
