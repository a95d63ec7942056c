// Run a Python script in Pyodide, with the working folder mounted:
//     node hosts_pyodide.mjs FOLDER_WITH_NODE_MODULES SCRIPT [ARGUMENTS]
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [installed, ...argv] = process.argv.slice(2);
const entry = join(installed, "node_modules", "pyodide", "pyodide.mjs");
const { loadPyodide } = await import(pathToFileURL(entry));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/host", process.cwd());
pyodide.globals.set("argv", pyodide.toPy(argv));
process.exitCode = pyodide.runPython(`
import os, runpy, sys
os.chdir("/host")
sys.argv, status = argv, 0
try:
    runpy.run_path(argv[0], run_name="__main__")
except SystemExit as ending:
    status = int(bool(ending.code))
sys.stdout.flush()
status
`);
