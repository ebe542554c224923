"""`python -m benchmarks [NAME ...]` runs the benchmarks one after another, each on one thread."""

import os
import subprocess
import sys
from pathlib import Path

from bcs.sweep.workers import ONE_THREAD

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "harness")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"unknown benchmark {min(unknown)}. Choose from: {', '.join(NAMES)}")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=os.environ | ONE_THREAD, check=True)
