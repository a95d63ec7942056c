"""An adapter that is another process, speaking JSON lines."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shlex
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import IO, Any

from .implementation import TIMEOUT
from .protocol import (
    PROTOCOL,
    Crashed,
    Lost,
    Refused,
    TimedOut,
    Unsupported,
    UsageError,
    decode,
    encode,
)

LONGEST_LINE = 1 << 24


class Command:
    """One long-lived process, started by `hello` and again after it is lost."""

    def __init__(self, argv: Sequence[object], timeout: float = TIMEOUT) -> None:
        self.argv = [str(word) for word in argv]
        self.timeout = timeout
        self._process: _Process | None = None
        self._calls = 0

    def hello(self) -> None:
        """Start the process, and learn its name, version and capabilities."""
        try:
            greeting = self._start()
        except (Crashed, Refused, Unsupported, TimedOut) as error:
            self.close()
            raise UsageError(f"{shlex.join(self.argv)}: no handshake: {error}") from None
        self.name = greeting.get("name")
        self.version = greeting.get("version", "")
        self.capabilities = greeting.get("capabilities", [])
        self.lacks = greeting.get("lacks", [])
        self.conventions = greeting.get("conventions", [])

    def call(self, op: str, args: dict[str, Any]) -> Any:
        if self._process is None:
            self._start()
        self._calls += 1
        return self._ask(self._calls, op, args)

    def close(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None

    def _start(self) -> dict[str, Any]:
        try:
            self._process = _Process(self.argv)
        except OSError as error:
            raise Lost(f"cannot start {self.argv[0]}: {error.strerror}") from None
        greeting = self._ask(0, "hello", {"protocol": PROTOCOL})
        if not isinstance(greeting, dict) or greeting.get("protocol") != PROTOCOL:
            raise Lost(f'expected a result with "protocol": {PROTOCOL}, got {greeting!r:.200}')
        return greeting

    def _ask(self, number: int, op: str, args: dict[str, Any]) -> Any:
        assert self._process is not None
        request = json.dumps({"id": number, "op": op, "args": encode(args)})
        try:
            return _result_of(self._process.exchange(request, self.timeout), number)
        except (Lost, TimedOut):
            self.close()
            raise


def _result_of(line: bytes, number: int) -> Any:
    """Return the result in a line of the process's output, or raise what it says instead."""
    shown = repr(line.decode("utf-8", "replace").strip()[:200])
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise Lost(f"printed {shown}, which is no JSON object; print logs to standard error")
    if answer.get("id") != number:
        raise Lost(f'printed {shown}; expected an answer with "id": {number}')
    if "error" in answer:
        raise Crashed(answer["error"])
    if "unsupported" in answer:
        raise Unsupported(answer["unsupported"])
    if isinstance(answer.get("refused"), dict) and "kind" in answer["refused"]:
        raise Refused(**answer["refused"])
    if "result" in answer:
        return decode(answer["result"])
    raise Lost(
        f'printed {shown}; expected "result", "unsupported", "error", or "refused" with a "kind"'
    )


class _Process:
    """A child whose pipes are worked by a thread, so that neither can block the suite."""

    def __init__(self, argv: list[str]) -> None:
        self._errors: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._child = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,  # so that `stop` reaches what a wrapper script started
            )
        except OSError:
            self._errors.close()
            raise
        self._requests: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        stdin, stdout = self._child.stdin, self._child.stdout
        assert stdin is not None and stdout is not None
        with contextlib.suppress(OSError), stdout, stdin:
            for request in iter(self._requests.get, None):
                with contextlib.suppress(OSError):  # a dead child shows as the end of its output
                    stdin.write(request.encode() + b"\n")
                    stdin.flush()
                self._answers.put(stdout.readline(LONGEST_LINE))

    def exchange(self, request: str, timeout: float) -> bytes:
        self._requests.put(request)
        try:
            line = self._answers.get(timeout=timeout)
        except queue.Empty:
            raise TimedOut(
                f"no answer in {timeout:g} s; end each answer with a newline and flush it,"
                " or raise --timeout"
            ) from None
        if not line:
            raise Lost(self._last_words())
        return line

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 600))
        said = self._errors.read().decode("utf-8", "replace").strip()
        status = self._child.returncode
        ending = "closed its output" if status is None else f"ended with status {status}"
        return f"the process {ending}" + (f", saying: {said}" if said else "")

    def stop(self) -> None:
        self._requests.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(0.5)
        if self._child.returncode is None:
            if hasattr(os, "killpg"):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
            self._child.wait()
        self._errors.close()
