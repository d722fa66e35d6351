"""Compiles the files that standard input lists, writes no bytecode, and prints the errors as JSON."""

import json
import sys

findings = []
for path in json.loads(sys.stdin.buffer.read()):
    try:
        with open(path, "rb") as source:
            compile(source.read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, message = getattr(error, "lineno", None) or 1, getattr(error, "msg", str(error))
        findings.append({"file": path, "line": line, "rule": type(error).__name__, "message": message})

print(json.dumps(findings))
sys.exit(1 if findings else 0)
