"""Finding an adapter, and calling it so that nothing it does can end the run."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import signal
import sys
import traceback
import warnings
from collections.abc import Collection, Iterator, Set
from pathlib import Path
from types import ModuleType
from typing import Any

from .adapters import ADAPTERS
from .conventions import CONVENTIONS
from .judge import EXACT, ORDINARY, SINGLE
from .protocol import (
    CAPABILITIES,
    PARTS,
    Crashed,
    NotAsked,
    Refused,
    TimedOut,
    Unsupported,
    UsageError,
    needs,
    options_of,
    plain,
    with_defaults,
)

DIGITS = 8.0
TIMEOUT = 10.0
# Speed is not judged, so a call on more numbers than this is given ten times as long.
LARGE_ABOVE = 2000


class Implementation:
    """An adapter, with the time it is given for a call and the digits or the level asked of it."""

    def __init__(
        self, adapter: Any, timeout: float = TIMEOUT, digits: float = DIGITS, level: int = 0
    ) -> None:
        if isinstance(adapter, str):
            adapter = load_adapter(adapter)
        self.timeout, self.digits, self.level = timeout, digits, level
        self._is_process = hasattr(type(adapter), "hello")
        self._adapter = adapter
        self._sent: dict[str, Any] = {}
        if self._is_process:
            adapter.timeout = timeout
            adapter.hello()
        self.name = str(getattr(adapter, "name", None) or type(adapter).__name__)
        self.version = str(getattr(adapter, "version", ""))
        try:
            self._read_declarations()
        except UsageError:
            self.close()
            raise
        self.ordinary = SINGLE if "single_precision" in self.conventions else ORDINARY
        self.precision = EXACT._replace(tau=10.0**-digits)
        if level in (1, 2) or self.ordinary == SINGLE:
            self.precision = self.ordinary._replace(tau=max(self.ordinary.tau, self.precision.tau))

    def _read_declarations(self) -> None:
        def declared(what: str, valid: Any, choices: str) -> list[Any]:
            items = getattr(self._adapter, what, ())
            if callable(items):  # made up by an adapter's __getattr__
                return []
            listed = isinstance(items, (list, tuple, set, frozenset))
            for item in items if listed else [items]:
                if not (listed and valid(item)):
                    raise UsageError(f"{self.name} declares {item!r}; {what} must be a {choices}")
            return list(items)

        def drawn_from(what: str, names: Collection[str]) -> frozenset[str]:
            choices = "list drawn from " + ", ".join(sorted(names))
            return frozenset(declared(what, lambda item: str(item) in names, choices))

        self.capabilities = drawn_from("capabilities", CAPABILITIES)
        self.conventions = drawn_from("conventions", CONVENTIONS)
        examples = 'list of pairs, such as ["weights", "softmax"], and parts, such as "odds()"'
        lacks = declared("lacks", _is_a_lack, examples)
        self.lacks = [(item,) if isinstance(item, str) else tuple(item) for item in lacks]
        if "always_penalised" in self.conventions and "l2" not in self.capabilities:
            raise UsageError(f"{self.name} declares always_penalised, so it must declare l2")
        if self.conventions >= {"hc1", "n_minus_1"}:
            raise UsageError(f"{self.name} declares hc1 and n_minus_1; declare one factor")

    def excuse(self, needed: Set[str]) -> str:
        """Say which declaration excuses the adapter from a call that needs these, if any does."""
        undeclared = (needed & CAPABILITIES) - self.capabilities
        if undeclared:
            return "does not declare " + ", ".join(sorted(undeclared))
        lacked = (" with ".join(lack) for lack in self.lacks if needed >= set(lack))
        return next((f"declares that it lacks {words}" for words in lacked), "")

    def require(self, needed: Set[str]) -> None:
        if self.excuse(needed):
            raise NotAsked(self.excuse(needed))

    def call(self, op: str, **args: Any) -> Any:
        """Return the result, or raise Refused, Unsupported, Crashed or TimedOut."""
        self.require(needs(op, args))
        options = options_of(op)
        self._sent = {
            name: plain(value)
            for name, value in with_defaults(op, args).items()
            if name not in options or options[name][1] in self.capabilities
        }
        return self._ask(op, self._sent, self.timeout * (10 if is_large(args) else 1))

    def arguments_after(self) -> Any:
        """Return the last call's arguments, as the implementation has left them. [USE-1]"""
        if self._is_process:
            self.require({"arguments"})
        elif not hasattr(type(self._adapter), "arguments_after"):
            return plain(self._sent)
        return self._ask("arguments_after", {}, self.timeout)

    def _ask(self, op: str, args: dict[str, Any], timeout: float) -> Any:
        if self._is_process:
            self._adapter.timeout = timeout
            return self._adapter.call(op, args)
        if not hasattr(self._adapter, op):
            raise Unsupported(f"has no {op}")
        return _call_python(getattr(self._adapter, op), args, timeout)

    def close(self) -> None:
        if self._is_process:
            self._adapter.close()


def is_large(args: dict[str, Any]) -> bool:
    lists = [value for value in args.values() if isinstance(value, list) and value]
    return any(len(v) * (len(v[0]) if isinstance(v[0], list) else 1) > LARGE_ABOVE for v in lists)


def _is_a_lack(item: Any) -> bool:
    if isinstance(item, (list, tuple)):
        return len(item) == len(set(map(str, item)) & (CAPABILITIES | PARTS)) == 2
    return str(item) in PARTS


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
