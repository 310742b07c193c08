/* Wrapping and highlighting. */
#include "searchd/cli/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/text.h"
#include "common/utf8.h"
#include "searchd/words.h"

#define NARROWEST 20
#define WIDEST 120 /* longer lines are hard to read */
#define MARK "\033[1;31m"
#define RESET "\033[m"

static size_t
find_width(void)
{
	const char *columns = getenv("COLUMNS");
	struct winsize size;
	long width = 80;

	if ((columns == NULL || !text_to_long(columns, 1, 100000, &width)) &&
	    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
		width = size.ws_col < WIDEST ? size.ws_col : WIDEST;
	return (size_t)(width < NARROWEST ? NARROWEST : width);
}

void
screen_init(struct screen *screen)
{
	const char *no_colour = getenv("NO_COLOR");

	*screen = (struct screen){
		.width = find_width(),
		.colour = isatty(STDOUT_FILENO) &&
		          (!no_colour || !*no_colour) &&
		          !text_equal(getenv("TERM"), "dumb"),
		.stemmer = stemmer_new(),
	};
}

void
screen_release(struct screen *screen)
{
	strlist_release(&screen->marks);
	stemmer_free(screen->stemmer);
}

void
screen_mark(struct screen *screen, const char *text)
{
	char *stems = words_stems(screen->stemmer, text);

	strlist_split(&screen->marks, stems, " ");
	free(stems);
}

static bool
is_marked(struct screen *screen, const char *start, size_t length)
{
	char *word = text_lower(xstrndup(start, length));
	char *stem = words_stem(screen->stemmer, word);
	bool marked = strlist_has(&screen->marks, stem);

	free(stem);
	free(word);
	return marked;
}

static void
put_styled(struct screen *screen, enum style style, const char *text)
{
	static const char *const codes[] = { "", "\033[1m", "\033[2m" };
	const char *word = text;

	if (!screen->colour) {
		fputs(text, stdout);
		return;
	}
	fputs(codes[style], stdout);
	for (size_t length; (length = words_next(&word)) > 0; word += length) {
		if (style == FAINT || !is_marked(screen, word, length))
			continue;
		printf("%.*s" MARK "%.*s" RESET "%s", (int)(word - text), text,
		       (int)length, word, codes[style]);
		text = word + length;
	}
	printf("%s%s", text, style == PLAIN ? "" : RESET);
}

void
screen_begin(struct screen *screen, size_t first, size_t rest)
{
	printf("%*s", (int)first, "");
	screen->column = first;
	screen->indent = rest;
	screen->space_pending = false;
}

/* A word wider than the screen stays whole, so that it can be copied. */
static void
put_word(struct screen *screen, enum style style, const char *word)
{
	size_t width = utf8_count(word);

	if (screen->space_pending &&
	    screen->column + 1 + width > screen->width) {
		putchar('\n');
		screen_begin(screen, screen->indent, screen->indent);
	}
	if (screen->space_pending)
		putchar(' ');
	put_styled(screen, style, word);
	screen->column += width + screen->space_pending;
	screen->space_pending = true;
}

void
screen_write(struct screen *screen, enum style style, const char *text)
{
	struct strlist words = { 0 };
	struct buf safe = { 0 };

	utf8_printable(&safe, text);
	strlist_split(&words, buf_text(&safe), TEXT_SPACE);
	for (size_t i = 0; i < words.count; i++)
		put_word(screen, style, words.items[i]);
	strlist_release(&words);
	buf_release(&safe);
}

void
screen_end(struct screen *screen)
{
	putchar('\n');
	screen->column = 0;
}

void
screen_text(struct screen *screen, size_t indent, const char *text)
{
	struct buf safe = { 0 };

	utf8_printable(&safe, text);
	for (char *rest = safe.data, *line; rest != NULL && *rest != '\0';) {
		line = strsep(&rest, "\n");
		if (line[0] != '\0')
			screen_begin(screen, indent,
			             indent + 2 * text_starts(line, "- "));
		if (is_space(line[0]))
			fputs(line, stdout);
		else
			screen_write(screen, PLAIN, line);
		screen_end(screen);
	}
	buf_release(&safe);
}

void
screen_verbatim(const char *text)
{
	struct strlist pieces = { 0 };
	struct buf safe = { 0 };

	strlist_split(&pieces, text, "\r");
	for (size_t i = 0; i < pieces.count; i++)
		utf8_printable(&safe, pieces.items[i]);
	fputs(buf_text(&safe), stdout);
	buf_release(&safe);
	strlist_release(&pieces);
}
