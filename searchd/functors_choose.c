/*
 * Choosing functors. The materials and the law decide the Ip2s; what those
 * make decides the geometry; each geometry and physics then gets a law.
 */
#include "searchd/functors.h"

/* Compared in order; more is better. */
struct merit {
	double by[4];
};

struct choice {
	const struct dispatch_class *functor;
	struct merit merit;
};

static void
consider(struct choice *best, const struct dispatch_class *functor,
         struct merit merit)
{
	size_t i = 0;

	while (i < 3 && merit.by[i] == best->merit.by[i])
		i++;
	if (best->functor == NULL || merit.by[i] > best->merit.by[i])
		*best = (struct choice){ functor, merit };
}

static int
distance_in_order(const struct dispatch_class *functor,
                  const struct dispatch_class *a,
                  const struct dispatch_class *b)
{
	int first = dispatch_depth(a, functor->takes[0]);
	int second = dispatch_depth(b, functor->takes[1]);

	return first < 0 || second < 0 ? -1 : first + second;
}

/* The steps of inheritance to a usable functor of a family; else -1. */
static int
distance(const struct dispatch_class *functor, enum dispatch_group family,
         const struct dispatch_class *a, const struct dispatch_class *b)
{
	if (functor->group != family || functor->broken != NULL ||
	    (family != DISPATCH_LAW2 && functor->makes == NULL))
		return -1;

	int straight = distance_in_order(functor, a, b);
	int swapped = distance_in_order(functor, b, a);
	return straight < 0 || (swapped >= 0 && swapped < straight) ? swapped
	                                                            : straight;
}

static bool
is_usual(const struct plan *plan, const struct dispatch_class *law)
{
	for (size_t i = 0; i < plan->dispatch.count; i++)
		if (plan->dispatch.classes[i].law == law)
			return true;
	return false;
}

/* With a `phys`, only among those that make it. */
static const struct dispatch_class *
best_ip2(const struct plan *plan, const struct dispatch_class *a,
         const struct dispatch_class *b, const struct dispatch_class *phys,
         bool safe)
{
	struct choice best = { 0 };

	for (size_t i = 0; i < plan->dispatch.count; i++) {
		const struct dispatch_class *f = &plan->dispatch.classes[i];
		int far = distance(f, DISPATCH_IP2, a, b);

		if (far < 0 || (phys != NULL && f->makes != phys) ||
		    (safe && f->crashes_swapped))
			continue;

		const struct dispatch_class *usual = f->takes[0]->law;
		consider(&best, f,
		         (struct merit){ { -far,
		                           usual && usual->takes[1] == f->makes,
		                           f->prior } });
	}
	return best.functor;
}

/* The law's own physics matters most: a base class's law ignores the rest. */
static const struct dispatch_class *
best_law(const struct plan *plan, const struct dispatch_class *geom,
         const struct dispatch_class *phys)
{
	struct choice best = { 0 };

	for (size_t i = 0; i < plan->dispatch.count; i++) {
		const struct dispatch_class *f = &plan->dispatch.classes[i];

		if (distance(f, DISPATCH_LAW2, geom, phys) >= 0)
			consider(&best, f,
			         (struct merit){
			             { -dispatch_depth(phys, f->takes[1]),
			               -dispatch_depth(geom, f->takes[0]),
			               f == plan->law ? 2 : is_usual(plan, f),
			               f->prior } });
	}
	return best.functor;
}

/*
 * How well a geometry suits the plan's physics. The law that was asked for
 * counts most; a usual law counts by how special its physics is.
 */
static double
suitability(const struct plan *plan, const struct dispatch_class *geom)
{
	double sum = 0;

	for (size_t i = 0; i < plan->physes.count; i++) {
		const struct dispatch_class *phys = plan->physes.items[i];
		const struct dispatch_class *law = best_law(plan, geom, phys);

		if (law == NULL)
			continue;
		sum += law == plan->law ? 1000 : 1;
		if (law->takes[1] == phys && is_usual(plan, law))
			for (; phys != NULL; phys = phys->parent)
				sum += 10;
	}
	return sum;
}

/* Of equals, the plainest geometry: ScGeom rather than ScGeom6D. */
static const struct dispatch_class *
best_ig2(const struct plan *plan, const struct dispatch_class *a,
         const struct dispatch_class *b)
{
	struct choice best = { 0 };

	for (size_t i = 0; i < plan->dispatch.count; i++) {
		const struct dispatch_class *f = &plan->dispatch.classes[i];
		int far = distance(f, DISPATCH_IG2, a, b);

		if (far >= 0)
			consider(
			    &best, f,
			    (struct merit){ { -far, suitability(plan, f->makes),
			                      f->makes->prior, f->prior } });
	}
	return best.functor;
}

/* A dispatcher has room for one functor for each pair of classes. */
static void
choose(struct plan *plan, const struct dispatch_class *functor)
{
	for (size_t i = 0; functor != NULL && i < plan->chosen.count; i++)
		if (plan->chosen.items[i]->takes[0] == functor->takes[0] &&
		    plan->chosen.items[i]->takes[1] == functor->takes[1])
			return;
	dispatch_list_add(&plan->chosen, functor);
}

static void
choose_ip2(struct plan *plan, const struct dispatch_class *a,
           const struct dispatch_class *b)
{
	const struct dispatch_class *ip2 =
	    plan->law ? best_ip2(plan, a, b, plan->law->takes[1], false) : NULL;

	if (ip2 == NULL)
		ip2 = best_ip2(plan, a, b, NULL, false);
	if (ip2 != NULL && ip2->crashes_swapped) {
		const struct dispatch_class *safe =
		    best_ip2(plan, a, b, ip2->makes, true);

		if (safe != NULL) {
			dispatch_list_add(&plan->avoided, ip2);
			ip2 = safe;
		}
	}
	choose(plan, ip2);
}

static void
choose_ig2(struct plan *plan, const struct dispatch_class *a,
           const struct dispatch_class *b)
{
	choose(plan, best_ig2(plan, a, b));
}

static void
choose_for_pairs(struct plan *plan, const struct dispatch_list *classes,
                 void (*choose_one)(struct plan *,
                                    const struct dispatch_class *,
                                    const struct dispatch_class *),
                 struct dispatch_list *made)
{
	size_t first = plan->chosen.count;

	for (size_t i = 0; i < classes->count; i++)
		for (size_t j = i; j < classes->count; j++)
			choose_one(plan, classes->items[i], classes->items[j]);
	for (size_t i = first; i < plan->chosen.count; i++) {
		dispatch_list_add(made, plan->chosen.items[i]->makes);
		dispatch_list_add(made, plan->chosen.items[i]->also);
	}
}

void
functors_choose(struct plan *plan)
{
	for (size_t i = 0; i < plan->shapes.count; i++)
		choose(plan, dispatch_resolve(&plan->dispatch, DISPATCH_BO1,
		                              plan->shapes.items[i], NULL, NULL)
		                 .functor);
	choose_for_pairs(plan, &plan->materials, choose_ip2, &plan->physes);
	choose_for_pairs(plan, &plan->shapes, choose_ig2, &plan->geoms);
	for (size_t i = 0; i < plan->geoms.count; i++)
		for (size_t j = 0; j < plan->physes.count; j++)
			choose(plan, best_law(plan, plan->geoms.items[i],
			                      plan->physes.items[j]));
}

/* Whether a functor takes some pair of the classes. */
static bool
takes_some(const struct dispatch_class *functor, enum dispatch_group family,
           const struct dispatch_list *classes)
{
	for (size_t i = 0; i < classes->count; i++)
		for (size_t j = i; j < classes->count; j++)
			if (distance(functor, family, classes->items[i],
			             classes->items[j]) >= 0)
				return true;
	return false;
}

bool
functors_law_fits(const struct plan *plan, const struct dispatch_class *law)
{
	bool touch = false, geom = false, phys = false;

	if (law->group != DISPATCH_LAW2 || law->broken != NULL)
		return false;
	for (size_t i = 0; i < plan->dispatch.count; i++) {
		const struct dispatch_class *f = &plan->dispatch.classes[i];

		if (takes_some(f, DISPATCH_IG2, &plan->shapes)) {
			touch = true;
			geom |= dispatch_depth(f->makes, law->takes[0]) >= 0 ||
			        dispatch_depth(f->also, law->takes[0]) >= 0;
		}
		phys |= f->makes == law->takes[1] &&
		        takes_some(f, DISPATCH_IP2, &plan->materials);
	}
	/* If the shapes cannot touch, that is no fault of the law. */
	return phys && (geom || !touch);
}
