"""Finding an adapter, and calling it so that nothing it does can end the run."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import signal
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from .adapters import ADAPTERS
from .protocol import (
    CAPABILITIES,
    OPTIONS,
    Crashed,
    Refused,
    TimedOut,
    Unsupported,
    UsageError,
    needs,
    plain,
    with_defaults,
)

DIGITS = 8.0
TIMEOUT = 10.0


class Implementation:
    """An adapter, with the time it is given for a call and the digits asked of its fits."""

    def __init__(self, adapter: Any, timeout: float = TIMEOUT, digits: float = DIGITS) -> None:
        if isinstance(adapter, str):
            adapter = load_adapter(adapter)
        self.timeout = timeout
        self.digits = digits
        self._is_process = hasattr(type(adapter), "hello")
        self._adapter = adapter
        if self._is_process:
            adapter.timeout = timeout
            adapter.hello()
        self.name = str(getattr(adapter, "name", None) or type(adapter).__name__)
        self.version = str(getattr(adapter, "version", ""))
        declared: Any = getattr(adapter, "capabilities", ())
        listed = isinstance(declared, (list, tuple, set, frozenset))
        unknown = sorted(set(map(str, declared)) - CAPABILITIES) if listed else [declared]
        if unknown:
            self.close()
            raise UsageError(
                f"{self.name} declares {unknown[0]!r}; capabilities must be a list drawn from "
                + ", ".join(sorted(CAPABILITIES))
            )
        self.capabilities = frozenset(declared)
        self.lacks = list(getattr(adapter, "lacks", ()))

    def require(self, needed: set[str]) -> None:
        for lacked in needed.intersection(self.lacks):
            raise Unsupported(f"declares that it lacks {lacked}")
        needed = needed & CAPABILITIES
        if not needed <= self.capabilities:
            raise Unsupported("does not declare " + ", ".join(sorted(needed - self.capabilities)))

    def call(self, op: str, **args: Any) -> Any:
        """Return the result, or raise Refused, Unsupported, Crashed or TimedOut."""
        self.require({f"{op}()", *needs(op, args)})
        sent = {
            name: plain(value)
            for name, value in with_defaults(op, args).items()
            if name not in OPTIONS or OPTIONS[name][1] in self.capabilities
        }
        if self._is_process:
            return self._adapter.call(op, sent)
        if not hasattr(self._adapter, op):
            raise Unsupported(f"has no {op}")
        return _call_python(getattr(self._adapter, op), sent, self.timeout)

    def close(self) -> None:
        if self._is_process:
            self._adapter.close()


def _call_python(method: Any, args: dict[str, Any], timeout: float) -> Any:
    try:
        with _alarm(timeout), warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
            warnings.simplefilter("ignore")
            return plain(method(**args))
    except (Refused, Unsupported):
        raise
    except (Exception, SystemExit) as error:
        raise Crashed(_described(error)) from None


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = (__file__, importlib.__file__)
    theirs = [frame for frame in frames if frame.filename not in ours and frame.filename[0] != "<"]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Raise TimedOut after this long, where there are signals: on POSIX, in the main thread."""

    def ring(*_: object) -> None:
        raise TimedOut(f"no answer in {seconds:g} s; raise --timeout if it is only slow")

    with contextlib.ExitStack() as undo:
        if hasattr(signal, "setitimer") and sys.platform != "emscripten":
            with contextlib.suppress(ValueError):
                undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, ring))
                earlier = signal.setitimer(signal.ITIMER_REAL, seconds)
                undo.callback(signal.setitimer, signal.ITIMER_REAL, *earlier)
        yield


def load_adapter(name: str) -> Any:
    """Return the adapter for a registered name, fault:NAME, MODULE:OBJECT or FILE.py:OBJECT."""
    where, _, attribute = ADAPTERS.get(name, name).rpartition(":")
    if not where:
        raise UsageError(
            f"no adapter is named {name!r}; give one of {', '.join(ADAPTERS)}, or MODULE:OBJECT"
        )
    with loading(f"the adapter {name}"):
        if where == "fault":
            from .faults import faulty

            return faulty(attribute)
        if where.endswith(".py"):
            sys.path.append(str(Path(where).resolve().parent))
            module = import_path(Path(where), "_conformance_adapter")
        else:
            module = importlib.import_module(where, f"{__package__}.adapters")
        found = getattr(module, attribute)
        return found() if callable(found) else found


@contextlib.contextmanager
def loading(what: str) -> Iterator[None]:
    """Turn whatever goes wrong in importing someone's code into a message."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {what}: {_described(error)}") from None


def import_path(path: Path, prefix: str) -> ModuleType:
    """Import a file or a package's folder afresh, whatever it is called."""
    file = path / "__init__.py" if path.is_dir() else path
    name = f"{prefix}_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise UsageError(f"{path} is neither a Python file nor a folder with an __init__.py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
