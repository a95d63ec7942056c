"""The adapters that ship with the suite, by the name that `--adapter` takes."""

# MODULE:OBJECT, with the module relative to this package. It is imported only when asked for.
ADAPTERS = {
    "minilogreg": ".library:Library",
    "oracle": "..oracle.adapter:Oracle",
}
