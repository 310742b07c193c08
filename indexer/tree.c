/* Placing the nodes in the tree. */
#include "indexer/tree.h"

#include <stdlib.h>
#include <string.h>

const char *const tree_fields[] = { "about",   "roots", "holds", "lists",
	                            "favours", "shuns", NULL };

struct builder {
	struct graph *graph;
	int *above; /* of each node that is listed somewhere; else -1 */
	bool *is_root;
	int other_classes, modules; /* the categories that hold them */
};

void
tree_add_categories(struct model *model, const struct records *categories)
{
	for (size_t i = 0; i < categories->count; i++) {
		const struct record *record = &categories->items[i];

		model_add(model, YADEAPI_CATEGORY, NULL, record->heading)->doc =
		    xstrdup(record_field(record, "about"));
	}
}

/* Never a class, which could itself lie in the category `id`; or 0. */
static int
outer_category(const struct graph *graph, const char *id)
{
	const char *dot = strrchr(id, '.');
	char *outer = xstrndup(id, dot ? (size_t)(dot - id) : 0);
	int n = graph_find_branch(graph, outer);

	free(outer);
	return n != 0 && graph->nodes[n].symbol->kind == YADEAPI_CATEGORY ? n
	                                                                  : 0;
}

static void
read_category(struct builder *builder, const struct record *record)
{
	struct graph *graph = builder->graph;
	int n = graph_find_branch(graph, record->heading);
	struct strlist roots = { 0 };

	builder->above[n] = outer_category(graph, record->heading);
	if (strcmp(record_field(record, "holds"), "other classes") == 0)
		builder->other_classes = n;
	if (strcmp(record_field(record, "holds"), "modules") == 0)
		builder->modules = n;
	record_list(record, "roots", ", ", &roots);
	for (size_t i = 0; i < roots.count; i++) {
		int root = graph_find(graph, roots.items[i]);

		if (root != 0) {
			builder->above[root] = n;
			builder->is_root[root] = true;
		}
	}
	strlist_release(&roots);
}

/* A root class is a leaf: its subclasses stand beside it in the category. */
static void
hang(struct builder *builder, int n)
{
	const struct node *node = &builder->graph->nodes[n];
	int parent = node->parent;

	if (builder->above[n] >= 0 || node->owner != 0)
		return;
	if (node->symbol->above != NULL)
		builder->above[n] =
		    graph_find_branch(builder->graph, node->symbol->above);
	else if (node->symbol->kind == YADEAPI_MODULE)
		builder->above[n] = builder->modules;
	else if (parent == 0)
		builder->above[n] = builder->other_classes;
	else
		builder->above[n] =
		    builder->is_root[parent] ? builder->above[parent] : parent;
}

static void
place(struct builder *builder, int n)
{
	struct node *nodes = builder->graph->nodes, *node = &nodes[n];
	int holder = builder->above[n] > 0 ? builder->above[n] : node->owner;

	if (node->path != NULL)
		return;
	if (holder == 0) {
		node->path = xstrdup(node->symbol->id);
		node->category = node->symbol->id;
		return;
	}
	place(builder, holder);
	node->category = nodes[holder].category;
	if (node->symbol->above != NULL)
		node->path = xstrdup(node->symbol->id);
	else if (node->owner == 0 && node->symbol->kind == YADEAPI_MODULE)
		node->path = xasprintf("yade.%s", node->symbol->id);
	else
		node->path = xasprintf("%s.%s", nodes[holder].path, node->name);
	if (node->symbol->kind != YADEAPI_CATEGORY)
		for (int up = builder->above[n]; up > 0;
		     up = builder->above[up])
			nodes[up].descendant_count++;
}

/* Branches before leaves, each by name; but sections as the manual has them. */
static void
link_children(struct builder *builder)
{
	struct graph *graph = builder->graph;

	for (int leaves = 0; leaves < 2; leaves++) {
		for (size_t i = 0; i + 1 < graph->count; i++) {
			int n = graph->by_name[i];
			const struct node *node = &graph->nodes[n];
			bool leaf = node->descendant_count == 0;

			if (builder->above[n] >= 0 && leaf == leaves &&
			    node->symbol->kind != YADEAPI_SECTION &&
			    !(leaf && node->symbol->kind == YADEAPI_CATEGORY))
				graph_link(graph, builder->above[n], "child",
				           n);
		}
	}
	for (int n = 1; (size_t)n < graph->count; n++)
		if (graph->nodes[n].symbol->kind == YADEAPI_SECTION)
			graph_link(graph, builder->above[n], "child", n);
}

void
tree_build(struct graph *graph, const struct records *categories)
{
	struct builder builder = {
		.graph = graph,
		.above = xcalloc(graph->count, sizeof(int)),
		.is_root = xcalloc(graph->count, sizeof(bool)),
	};

	for (size_t n = 0; n < graph->count; n++)
		builder.above[n] = -1;
	for (size_t i = 0; i < categories->count; i++)
		read_category(&builder, &categories->items[i]);
	for (int n = 1; (size_t)n < graph->count; n++)
		hang(&builder, n);
	for (int n = 1; (size_t)n < graph->count; n++)
		place(&builder, n);
	link_children(&builder);
	for (size_t i = 0; i < categories->count; i++) {
		const char *id = categories->items[i].heading;
		int guest = graph_find(
		    graph, record_field(&categories->items[i], "lists"));
		int n = graph_find_branch(graph, id);

		if (guest != 0) {
			graph_link(graph, n, "child", guest);
			graph->nodes[n].descendant_count++;
		}
	}
	free(builder.above);
	free(builder.is_root);
}
