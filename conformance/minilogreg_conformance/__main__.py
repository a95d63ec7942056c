"""Run the suite: as `python -m minilogreg_conformance`, or as `python FOLDER`."""

import importlib
import importlib.util
import os
import sys

package = __package__
if not package:
    # Run as a folder, this file belongs to no package, so the folder is imported by its path.
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    package = "minilogreg_conformance"
    spec = importlib.util.spec_from_file_location(package, os.path.join(folder, "__init__.py"))
    assert spec is not None and spec.loader is not None
    sys.modules[package] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])

if __name__ == "__main__":
    sys.exit(importlib.import_module(".cli", package).main())
