/*
 * Reading the manual with libxml2. A page's first section has the id
 * manual/PAGE, and the others manual/PAGE#ANCHOR, as on YADE's web site.
 */
#include "indexer/manual.h"

#include <libxml/HTMLparser.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/text.h"
#include "common/utf8.h"
#include "indexer/html.h"

#define PAGE_LIMIT (16 << 20)

struct page {
	struct model *model;
	char *id;
	size_t first; /* its first symbol */
};

static char *
title_of(const xmlNode *section)
{
	for (const xmlNode *child = section->children; child;
	     child = child->next)
		if (html_is_heading(child))
			return html_text(child, NULL);
	return xstrdup(html_attribute(section, "id"));
}

static void read_sections(struct page *page, const xmlNode *node,
                          const char *above);

static void
read_section(struct page *page, const xmlNode *node, const char *above)
{
	struct model *model = page->model;
	size_t at = model->symbol_count;
	char *id = at == page->first ? xstrdup(page->id)
	                             : xasprintf("%s#%s", page->id,
	                                         html_attribute(node, "id"));
	struct symbol *section = model_add(model, YADEAPI_SECTION, NULL, id);

	section->title = title_of(node);
	section->above = xstrdup(above);
	section->doc = html_text(node, &section->see_also);
	read_sections(page, node, id);
	/* A table of contents has neither text nor subsections. */
	if (model->symbol_count == at + 1 && model->symbols[at].doc[0] == '\0')
		model_drop_last(model);
	free(id);
}

static void
read_sections(struct page *page, const xmlNode *node, const char *above)
{
	for (const xmlNode *child = node->children; child;
	     child = child->next) {
		if (html_is_section(child) &&
		    html_attribute(child, "id")[0] != '\0')
			read_section(page, child, above);
		else if (child->type == XML_ELEMENT_NODE)
			read_sections(page, child, above);
	}
}

static void
read_page(const char *directory, const char *name, struct model *model)
{
	char *path = xasprintf("%s/%s", directory, name);
	struct page page = {
		.model = model,
		.id = xasprintf("manual/%.*s",
		                (int)(strlen(name) - strlen(".html")), name),
		.first = model->symbol_count,
	};
	struct buf raw = { 0 }, text = { 0 };
	struct error ignored;

	file_read(path, PAGE_LIMIT, &raw, &ignored);
	utf8_repair(&text, buf_text(&raw), raw.length);
	xmlDoc *document =
	    htmlReadMemory(buf_text(&text), (int)text.length, NULL, "UTF-8",
	                   HTML_PARSE_RECOVER | HTML_PARSE_NOERROR |
	                       HTML_PARSE_NOWARNING | HTML_PARSE_NONET);
	const xmlNode *root = document ? xmlDocGetRootElement(document) : NULL;
	if (root != NULL)
		read_sections(&page, root, "manual");
	xmlFreeDoc(document);
	buf_release(&text);
	buf_release(&raw);
	free(page.id);
	free(path);
}

size_t
manual_read(const char *directory, struct model *model)
{
	size_t before = model->symbol_count;
	struct strlist names = { 0 };

	file_list(directory, &names);
	/* The pages yade.*.html repeat the API, which is already read. */
	for (size_t i = 0; i < names.count; i++)
		if (text_ends(names.items[i], ".html") &&
		    utf8_valid(names.items[i]) &&
		    !text_starts(names.items[i], "yade."))
			read_page(directory, names.items[i], model);
	strlist_release(&names);
	return model->symbol_count - before;
}
