"""Write the vectors into the package."""

from minilogreg_conformance.checks import VECTORS

from .build import files

for name, text in files().items():
    (VECTORS / name).write_text(text, encoding="utf-8")
    print(f"{name}: {len(text.encode()):,} bytes")
