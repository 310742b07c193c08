/* A plan as a Python statement. */
#include "common/buf.h"
#include "searchd/functors.h"

#define INDENT "        "

static bool
is_round(const struct plan *plan)
{
	for (size_t i = 0; i < plan->shapes.count; i++)
		if (plan->shapes.items[i]->role == DISPATCH_NONSPHERICAL)
			return false;
	return true;
}

/* The collider derives its default Verlet distance from the spheres. */
static bool
has_spheres(const struct plan *plan)
{
	const struct dispatch_class *sphere =
	    dispatch_find(&plan->dispatch, "Sphere");

	for (size_t i = 0; i < plan->shapes.count; i++)
		if (dispatch_depth(plan->shapes.items[i], sphere) >= 0)
			return true;
	return false;
}

static void
put_family(struct buf *code, const struct plan *plan,
           enum dispatch_group family)
{
	const char *separator = "";

	buf_puts(code, INDENT "[");
	for (size_t i = 0; i < plan->chosen.count; i++) {
		const struct dispatch_class *f = plan->chosen.items[i];

		if (f->group != family)
			continue;
		buf_printf(code, "%s%s(%s)", separator, f->name,
		           f->assumes_spheres && !is_round(plan)
		               ? "sphericalBodies=False"
		               : "");
		separator = ",\n" INDENT " ";
	}
	buf_puts(code, "],\n");
}

char *
functors_code(const struct plan *plan)
{
	struct buf code = { 0 };

	buf_puts(&code, "O.engines = [\n"
	                "    ForceResetter(),\n"
	                "    InsertionSortCollider(\n");
	put_family(&code, plan, DISPATCH_BO1);
	if (!has_spheres(plan))
		buf_puts(&code, INDENT "verletDist=0,\n");
	buf_puts(&code, "    ),\n"
	                "    InteractionLoop(\n");
	put_family(&code, plan, DISPATCH_IG2);
	put_family(&code, plan, DISPATCH_IP2);
	put_family(&code, plan, DISPATCH_LAW2);
	buf_puts(&code,
	         "    ),\n"
	         "    NewtonIntegrator(gravity=(0, 0, -9.81), damping=0.2),\n"
	         "]");
	return buf_detach(&code);
}
