"""Pickles what a script holds, so that another YADE can go on with it.

Python would store the script's functions and classes by name, and YADE's objects as
copies. Here the first are stored whole, and the second as their way from O.

It uses the standard library alone, as YADE's Python may have nothing else. The kinds
that Pickler names, and their arguments, are part of the checkpoint's format.
"""

from __future__ import annotations

import csv
import enum
import functools
import gc
import importlib
import io
import logging
import marshal
import os
import pickle
import sys
import types
from typing import IO, Any

from ..engine import output, tracebacks
from ..engine.library import is_users_code
from ..engine.stand_ins import StandIn
from . import scene_parts
from .open_files import Stream

_PROTOCOL = 5
_FUNCTION = "__defaults__ __kwdefaults__ __dict__ __qualname__ __module__ __doc__"
_DIALECT = "delimiter doublequote escapechar lineterminator quotechar quoting"
_OF_HANDLER = ("lock", "_builtin_open")
_CACHED: Any = type(functools.lru_cache(abs))
_CSV_WRITER = type(csv.writer(io.StringIO()))
_MADE_WITH_CLASS = (types.GetSetDescriptorType, types.MemberDescriptorType)


def _omega() -> Any:
    return sys.modules["yade.wrapper"].Omega()


def _module(name: str) -> Any:
    if name == "yade.qt" and not sys.modules["yade.runtime"].hasDisplay:
        return sys.modules.get(name) or StandIn()
    return importlib.import_module(name)


def _names(home: Any) -> Any:
    return home if isinstance(home, dict) else vars(home)


def _sphere_pack(spheres: Any, cell: Any, is_periodic: bool) -> Any:
    pack = sys.modules["yade.pack"].SpherePack()
    pack.fromList(spheres)
    pack.cellSize, pack.isPeriodic = cell, is_periodic
    return pack


def _closed_file() -> IO[str]:
    with open(os.devnull) as file:
        return file


def _handler(cls: Any) -> logging.Handler:
    handler: logging.Handler = cls.__new__(cls)
    logging.Handler.__init__(handler)
    vars(handler)["_builtin_open"] = open
    return handler


def _view(whole: Any, offset: int, shape: Any, strides: Any, kind: Any) -> Any:
    return sys.modules["numpy"].ndarray(shape, kind, whole, offset, strides)


def rebuild(kind: str, *args: Any) -> Any:
    makers: dict[str, Any] = {
        "module": _module,
        "member": lambda module, name: getattr(_module(module), name),
        "part": lambda path: scene_parts.follow(_omega(), path),
        "function": lambda code, home, name, closure: types.FunctionType(
            marshal.loads(code), _names(home), name, None, closure
        ),
        "cell": types.CellType,
        "proxy": types.MappingProxyType,
        "file": lambda *fields: Stream(*fields).reopen(),
        "closed file": _closed_file,
        "csv": lambda file, dialect: csv.writer(file, **dialect),
        "spheres": _sphere_pack,
        "handler": _handler,
        "view": _view,
        "cached": lambda function, size: functools.lru_cache(size)(function),
    }
    return makers[kind](*args)


def fill(target: Any, members: dict[str, Any]) -> None:
    for name, value in members.items():
        setattr(target, name, value)


def _made(kind: str, *args: Any, members: dict[str, Any] | None = None) -> Any:
    """The members come afterwards, so they may refer to the object."""
    return rebuild, (kind, *args), members or None, None, None, fill


def _is_importable(thing: Any, users: set[str]) -> bool:
    if is_users_code(thing):  # it may have taken the name of a library's function
        return False
    found: Any = sys.modules.get(thing.__module__)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing and thing.__module__ not in users


class Context:
    """What the picklers of one checkpoint share."""

    def __init__(self, users: set[str], streams: dict[int, Stream]) -> None:
        self.users = users  # the modules that are stored whole
        self.streams = streams  # by id
        self.parts = scene_parts.Parts(_omega())
        self.modules = {id(one): name for name, one in list(sys.modules.items())}
        self.modules[id(sys.modules["__main__"])] = "__main__"
        # YADE's C++ functions do not know their module, and these are told by `is`.
        self.members = {
            id(value): (name, member)
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] in ("yade", "dataclasses") and name not in users
            for member, value in getattr(module, "__dict__", {}).items()
            if (callable(value) or name == "dataclasses") and not is_users_code(value)
        }
        for home, name in ("sys", "stdin"), ("os", "mkdir"), ("io", "open"):
            self.members[id(getattr(sys.modules[home], name))] = home, name


class Pickler(pickle.Pickler):
    def __init__(self, file: Any, context: Context) -> None:
        super().__init__(file, _PROTOCOL)
        self._context = context

    def reducer_override(self, thing: Any) -> Any:
        context = self._context
        if isinstance(thing, types.ModuleType):
            is_qt = thing.__name__ == "yade.qt"  # its stand-in lasts for one task
            return _made("module", "yade.qt" if is_qt else context.modules[id(thing)])
        if isinstance(thing, (type, types.FunctionType)):
            if thing is type(None) or _is_importable(thing, context.users):
                return NotImplemented
        elif (path := context.parts.path(thing)) is not None:
            return _made("part", path)
        if id(thing) in context.members:
            return _made("member", *context.members[id(thing)])
        if isinstance(thing, type):
            return self._class(thing)
        if isinstance(thing, types.FunctionType):
            return self._function(thing)
        return self._other(thing)

    def _class(self, cls: Any) -> Any:
        if cls.__module__ not in self._context.users | {"types"}:
            return NotImplemented
        if isinstance(cls, enum.EnumMeta):
            named: Any = cls.__members__
            values = {name: one.value for name, one in named.items()}
            make = functools.partial(cls.__bases__[-1], module=cls.__module__)
            return make, (cls.__name__, values)
        first = {n: v for n, v in vars(cls).items() if n in ("__slots__", "__module__")}
        members = {
            name: value
            for name, value in vars(cls).items()
            if not isinstance(value, _MADE_WITH_CLASS) and name != "_abc_impl"
        }
        members["__qualname__"] = cls.__qualname__
        return (
            type(cls),
            (cls.__name__, cls.__bases__, first),
            members,
            None,
            None,
            fill,
        )

    def _function(self, function: Any) -> Any:
        code, names = function.__code__, function.__globals__
        if tracebacks.is_ours(code.co_filename):
            raise pickle.PicklingError("it is the bridge's")
        home: Any = sys.modules.get(names.get("__name__"))
        if getattr(home, "__dict__", None) is not names:
            home = {name: names[name] for name in code.co_names if name in names}
        members = {name: getattr(function, name) for name in _FUNCTION.split()}
        made = marshal.dumps(code), home, function.__name__, function.__closure__
        return _made("function", *made, members=members)

    def _other(self, thing: Any) -> Any:
        if isinstance(thing, types.CellType):
            try:
                return _made("cell", members={"cell_contents": thing.cell_contents})
            except ValueError:
                return _made("cell")
        if isinstance(thing, (staticmethod, classmethod)):
            return type(thing), (thing.__func__,)
        if type(thing) is property:
            return property, (thing.fget, thing.fset, thing.fdel)
        if isinstance(thing, types.MappingProxyType):
            return _made("proxy", dict(thing))
        if name := output.standard_name(thing):
            return _made("member", "sys", name)
        if isinstance(thing, logging.Handler):
            members = {n: v for n, v in vars(thing).items() if n not in _OF_HANDLER}
            return _made("handler", type(thing), members=members)
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(thing, numpy.ndarray):
            return _array(thing, numpy)
        if id(thing) in self._context.streams:
            return _made("file", *self._context.streams[id(thing)])
        if isinstance(thing, io.IOBase) and thing.closed:
            return _made("closed file")
        if isinstance(thing, _CSV_WRITER):
            write = next(one for one in gc.get_referents(thing) if _is_write(one))
            dialect = {name: getattr(thing.dialect, name) for name in _DIALECT.split()}
            return _made("csv", write.__self__, dialect)
        if isinstance(thing, _CACHED) and is_users_code(thing.__wrapped__):
            size = thing.cache_info().maxsize
            return _made("cached", thing.__wrapped__, size)
        is_named = "__qualname__" in getattr(thing, "__dict__", ())
        if is_named and thing.__module__ in self._context.users:  # noqa: SIM102
            if isinstance(thing.__reduce_ex__(_PROTOCOL), str):
                raise pickle.PicklingError("only its name would be kept")
        if type(thing).__name__ == "SpherePack":
            return _made("spheres", thing.toList(), thing.cellSize, thing.isPeriodic)
        return NotImplemented


def _array(array: Any, numpy: Any) -> Any:
    """A slice must go on sharing its numbers with the whole array."""
    whole = array
    while isinstance(whole.base, numpy.ndarray):
        whole = whole.base
    if isinstance(whole, numpy.memmap) and whole.flags.writeable:
        raise pickle.PicklingError("a copy would no longer write to its file")
    is_plain = type(array) is numpy.ndarray and not array.dtype.hasobject
    if whole is array or not (is_plain and array.size and whole.flags.forc):
        return NotImplemented
    offset = array.ctypes.data - whole.ctypes.data
    return _made("view", whole, offset, array.shape, array.strides, array.dtype)


def _is_write(thing: Any) -> bool:
    return getattr(thing, "__name__", "") == "write"


class _Nowhere:
    def write(self, data: bytes) -> None:
        pass


def can_keep(value: Any, context: Context) -> bool:
    try:
        Pickler(_Nowhere(), context).dump(value)
    except Exception:
        return False
    return True


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """What is ours is found wherever a later release keeps them."""
        if module.startswith("yade_mcp_bridge") and name in (
            "rebuild",
            "fill",
            "StandIn",
        ):
            return globals()[name]
        return super().find_class(module, name)
