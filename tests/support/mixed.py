"""A random mix of tool calls, good and bad."""

NAMES = [
    "FrictMat",
    "O.bodies.append",
    "sphere",
    "NewtonIntegrator.damping",
    "engine",
    "Zqxjk",
]


def mixed_call(chance, task_id):
    """A tool, its arguments, and whether the call should succeed."""
    name = chance.choice(NAMES)
    calls = [
        (30, "yade_browse_api", {"path": name}, name != "Zqxjk"),
        (15, "yade_query_api", {"query": f"{name} {chance.randrange(999)}"}, True),
        (15, "yade_query_api", {"query": name, "limit": -1}, False),
        (15, "yade_check_task_status", {"task_id": task_id, "wait_seconds": 0}, True),
        (5, "yade_check_task_status", {"task_id": "nothing"}, False),
        (10, "yade_list_tasks", {}, True),
        (2, "yade_find_functors", {"shapes": ["Sphere", "Facet"]}, True),
        (7, "yade_execute_code", {"code": f"print({name!r}); O.iter"}, True),
        (1, "yade_execute_code", {"code": "1 / 0"}, False),
    ]
    return chance.choices(calls, [call[0] for call in calls])[0][1:]
