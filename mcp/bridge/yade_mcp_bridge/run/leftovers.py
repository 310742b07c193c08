"""What tasks leave in the interpreter, and taking it away for a fresh start.

What a task changes is the task's, and what changes between two tasks is the user's.
A fresh start goes back to the user's values. All methods need the hold, except
claim(), which the console calls without it.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import ctypes
import gc
import importlib.machinery
import os
import random
import symtable
import sys
import warnings
from typing import Any, Callable, Iterable, Iterator, MutableMapping

from ..base import files
from ..engine.hold import Hold
from ..engine.library import CURVES
from .script import Script

_ABSENT: Any = object()


class _Ledger:
    """Tells the user's entries of a mapping from those that tasks made."""

    def __init__(self, mapping: MutableMapping[str, Any]) -> None:
        self.mapping = mapping
        self.first = self._copy()
        self.users = self._copy()
        self._seen = self._copy()  # when the last task ended

    def _copy(self) -> dict[str, Any]:
        mapping: Any = self.mapping  # reading rcParams by key would pick a backend
        return dict(dict.items(mapping) if isinstance(mapping, dict) else mapping)

    def _same(self, one: Any, other: Any) -> bool:
        return one is other or (type(one) is type(other) is str and one == other)

    def task_begins(self) -> None:
        now = self._copy()
        for name in {*now, *self._seen}:
            seen = self._seen.get(name, _ABSENT)
            # A name of the tasks' stays theirs when their PyRunner changes it.
            was_users = self._same(self.users.get(name, _ABSENT), seen)
            if was_users and name in now:
                self.users[name] = now[name]
            elif was_users:
                self.users.pop(name, None)

    def task_ends(self) -> None:
        self._seen = self._copy()

    def claim(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.mapping:
                self.users[name] = self._seen[name] = self.mapping[name]

    def restore(self) -> None:
        now = self._copy()
        for name in now.keys() - self.users.keys():
            del self.mapping[name]
        for name, value in list(self.users.items()):
            if not self._same(now.get(name, _ABSENT), value):
                self.mapping[name] = value


class _Classes:
    """To assign on one of YADE's classes replaces the attribute for all its objects."""

    def __init__(self) -> None:
        wrapper = vars(sys.modules["yade.wrapper"])
        self._members = {
            one: dict(vars(one))
            for one in wrapper.values()
            if isinstance(one, type) and issubclass(one, wrapper["Serializable"])
        }
        self._statics = [
            (one, name, getattr(one, name))
            for one, members in self._members.items()
            for name, member in members.items()
            if type(member).__name__ == "StaticProperty"
            and member.fset is not None
            and not one.__name__.startswith("Gl")  # the user sets those in the GUI
        ]
        self._statics = [s for s in self._statics if type(s[2]) in (bool, int, float)]

    def mend(self) -> None:
        for one, members in self._members.items():
            now = vars(one)
            for name, member in members.items():
                if now.get(name) is not member and isinstance(member, property):
                    setattr(one, name, member)
            # An inherited attribute is hidden by one of the class's own.
            for name in now.keys() - members.keys():
                if isinstance(getattr(one.__mro__[1], name, None), property):
                    delattr(one, name)

    def restore_statics(self) -> None:
        for one, name, value in self._statics:
            setattr(one, name, value)


def _install_default_engines() -> None:
    """Scripts change the objects in utils.defaultEngines, so YADE makes new ones."""
    yade = sys.modules["yade"]
    tree = ast.parse(files.read(str(yade.__file__)))
    tree.body = [
        node
        for node in tree.body
        if isinstance(node, ast.Assign)
        and getattr(node.targets[0], "attr", "") in ("defaultEngines", "engines")
    ]
    exec(compile(tree, str(yade.__file__), "exec"), {**vars(yade), "yade": yade})


def _settings(omega: Any) -> Callable[[], None]:
    """A function that brings back today's settings of the process."""
    mask = os.umask(0o077)
    os.umask(mask)
    filters, timing = list(warnings.filters), omega.timingEnabled
    numpy = sys.modules.get("numpy")
    printing = numpy.get_printoptions() if numpy else {}

    def restore() -> None:
        os.umask(mask)
        warnings.resetwarnings()
        vars(warnings)["filters"][:] = filters
        omega.timingEnabled = timing
        random.seed()
        ctypes.CDLL(None).srand(1)
        if numpy:
            numpy.set_printoptions(**printing)
            numpy.random.seed()

    return restore


def _is_followed(module: str) -> bool:
    return module.startswith("yade.") and not module.startswith("yade.params")


def _forget_parameters() -> None:
    """readParamsFromTable() and saveVars() make modules below yade.params."""
    params = sys.modules.get("yade.params")
    for name in getattr(params, "__all__", []):
        sys.modules.pop("yade.params." + name, None)
        vars(params).pop(name, None)
    getattr(params, "__all__", []).clear()


def bound_names(code: str) -> list[str]:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        symbols = symtable.symtable(code, "", "exec").get_symbols()
        return [s.get_name() for s in symbols if s.is_assigned() or s.is_imported()]
    return []


class Leftovers:
    def __init__(self, hold: Hold, namespace: dict[str, Any]) -> None:
        self._hold = hold
        self._names = _Ledger(namespace)
        self._builtins = _Ledger(vars(builtins))  # YADE puts labels there
        self._others: dict[str, _Ledger] = {"environ": _Ledger(os.environ)}
        self._classes = _Classes()
        self._restore_settings = _settings(hold.omega)
        self._hidden: dict[str, tuple[Any, Any]] = {}  # the user's value, and YADE's
        loader: Any = importlib.machinery.SourceFileLoader
        native = loader.exec_module

        def exec_module(one: Any, module: Any) -> None:
            """The task that imports a module of YADE's may go on to change it."""
            native(one, module)
            if _is_followed(module.__name__):
                self._others[module.__name__] = _Ledger(vars(module))

        loader.exec_module = exec_module

    def claim(self, names: Iterable[str]) -> None:
        """A snippet or the console has set these, so they are the user's."""
        self._names.claim(names)

    @contextlib.contextmanager
    def of_task(self) -> Iterator[None]:
        """What changes meanwhile is taken away by a fresh start."""
        self._task_begins()
        try:
            yield
        finally:
            self._task_ends()

    def _task_begins(self) -> None:
        for name, module in list(sys.modules.items()):
            ours = _is_followed(name)
            if name not in self._others and (ours or name == "matplotlib"):
                mapping = vars(module) if ours else vars(module)["rcParams"]
                self._others[name] = _Ledger(mapping)
        for ledger in (self._names, self._builtins, *self._others.values()):
            ledger.task_begins()
        self._classes.mend()
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and pyplot.get_fignums() and pyplot.get_backend().lower() == "agg":
            pyplot.close("all")

    def _task_ends(self) -> None:
        names = self._names.mapping
        for name, (users, yades) in self._hidden.items():
            if names.get(name, _ABSENT) is yades:
                names[name] = users
        self._hidden = {}
        for ledger in (self._names, self._builtins, *self._others.values()):
            ledger.task_ends()

    def clear(self, script: Script) -> list[str]:
        """Starts fresh. Returns the user's names that the task will not see."""
        keep_names = script.loads  # a saved PyRunner may call them
        for ledger in list(self._others.values()):
            ledger.restore()
        if "yade.plot" in sys.modules:
            vars(sys.modules["yade.plot"]).update({name: {} for name in CURVES})
        if not keep_names:
            self._builtins.restore()
            _forget_parameters()
        self._classes.restore_statics()
        self._restore_settings()
        if not script.begins_with_load:  # O.reset() forgets what O.reload() loads
            self._empty_scene()
        if not keep_names:
            self._names.restore()
            gc.collect()  # closes the files of earlier tasks before they are rewritten
        return self._hide(script.labels)

    def hidden(self) -> list[str]:
        """The user's names that the running task does not see."""
        return sorted(self._hidden)

    def _empty_scene(self) -> None:
        self._hold.native["reset"](self._hold.omega)
        _install_default_engines()
        engines = getattr(sys.modules["yade.utils"], "defaultEngines", None)
        for names in (self._names.mapping, self._names.first, self._names.users):
            if "defaultEngines" in names:
                names["defaultEngines"] = engines

    def _hide(self, labels: set[str]) -> list[str]:
        """A script that says `pi` or `newton` means YADE's, whatever a snippet set."""
        names, first = self._names.mapping, self._names.first
        for name, value in list(self._names.users.items()):
            yades = first.get(name, _ABSENT)
            if name.startswith("_") or value is yades or name not in names:
                continue
            if _is_yades(name, yades):
                self._hidden[name], names[name] = (value, yades), yades
            elif yades is _ABSENT and (name in labels or hasattr(builtins, name)):
                self._hidden[name] = (names.pop(name), _ABSENT)
        return sorted(self._hidden)


def _is_yades(name: str, value: Any) -> bool:
    """Whether every script starts with this name."""
    sources = ("math", "yade", "yade.utils", "yade.pack")
    return value is not _ABSENT and any(
        vars(sys.modules[one]).get(name, _ABSENT) is value
        for one in sources
        if one in sys.modules
    )
