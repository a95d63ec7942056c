"""The clauses and examples of SPECIFICATION.md, which is the only list of them."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from .protocol import decode

SPECIFICATION = Path(__file__).with_name("SPECIFICATION.md")
_CLAUSE = re.compile(
    r"^### ([A-Z]+-\d+) \((MUST|SHOULD)(?:, (\w+))?\) ([^\n]+)\n(.*?)(?=^##)", re.M | re.S
)
_EXAMPLE = re.compile(r"```example\n(\w+) (.*?)\n→ (.*?)\n```", re.S)


class Clause(NamedTuple):
    id: str
    level: str
    capability: str
    title: str
    text: str

    def example(self) -> tuple[str, dict[str, Any], Any]:
        """Return the operation, the arguments and the printed result of the clause's example."""
        ((op, args, result),) = _EXAMPLE.findall(self.text)
        return op, decode(json.loads(args)), decode(json.loads(result))


CLAUSES = {
    found[0]: Clause(*found) for found in _CLAUSE.findall(SPECIFICATION.read_text(encoding="utf-8"))
}
