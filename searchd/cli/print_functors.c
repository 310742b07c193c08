/* Functors as text: the code, then the rest as comments, so that it runs. */
#include <stdio.h>

#include "common/buf.h"
#include "common/utf8.h"
#include "searchd/cli/print.h"

static void
put_line(const char *text)
{
	screen_verbatim(text);
	putchar('\n');
}

/* Wraps by hand, since every line needs its "#". */
static void
put_item(const struct screen *screen, const char *text)
{
	struct strlist words = { 0 };
	struct buf line = { 0 };

	strlist_split(&words, text, " \n");
	buf_puts(&line, "#  ");
	for (size_t i = 0; i < words.count; i++) {
		if (i > 0 && line.length + 1 + utf8_count(words.items[i]) >
		                 screen->width) {
			put_line(buf_text(&line));
			buf_truncate(&line, 0);
			buf_puts(&line, "#    ");
		}
		buf_printf(&line, " %s", words.items[i]);
	}
	put_line(buf_text(&line));
	buf_release(&line);
	strlist_release(&words);
}

static void
put_texts(const struct screen *screen, const char *title, char *const *texts,
          size_t count)
{
	if (count > 0)
		printf("# %s:\n", title);
	for (size_t i = 0; i < count; i++)
		put_item(screen, texts[i]);
}

static void
put_pairs(const struct screen *screen, const char *title,
          const struct yadeapi_pairs *list)
{
	struct strlist lines = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		const struct yadeapi_pair *pair = list->pairs[i];
		const char *second = pair->classes[1];

		strlist_take(
		    &lines,
		    xasprintf("%s%s%s: %s", pair->classes[0],
		              second ? " + " : "", second ? second : "",
		              pair->functor ? pair->functor : pair->reason));
	}
	put_texts(screen, title, lines.items, lines.count);
	strlist_release(&lines);
}

void
print_functors(struct screen *screen, const struct yadeapi_functors *functors)
{
	put_line(functors->code);
	put_pairs(screen, "Shapes", &functors->ig2);
	put_pairs(screen, "Materials", &functors->ip2);
	put_pairs(screen, "Laws", &functors->law2);
	put_texts(screen, "Other laws that fit", functors->other_laws,
	          functors->other_law_count);
	put_pairs(screen, "Unsupported", &functors->unsupported);
	put_texts(screen, "Warnings", functors->warnings,
	          functors->warning_count);
}
