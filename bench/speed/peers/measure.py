"""Runs a command, and prints its output and its cost as JSON. Node cannot ask what a child process used.

A child's peak memory starts from its parent's, which is why this is a small process of its own.
"""

import json
import resource
import subprocess
import sys
import time

start = time.perf_counter()
child = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False)
wall = time.perf_counter() - start
if child.returncode != 0:
    sys.exit(f"{' '.join(sys.argv[1:])} failed:\n{child.stderr}")
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = usage.ru_utime + usage.ru_stime
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"wall": wall, "cpu": cpu, "peak": peak, "stdout": child.stdout, "stderr": child.stderr}))
