"""`same_metrics.py A B`: fail unless two results folders hold the same metrics, up to rounding."""

import json
import math
import sys
from pathlib import Path

# Rounding may move the step at which a fit stops, and so its numbers by about its tolerance.
RELATIVE, ABSOLUTE = 1e-5, 1e-7
UNCOMPARED = {"iterations", "choices", "warnings"}  # Sentences quote rounded numbers.


def differences(one, other, place):
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for key in one.keys() - UNCOMPARED:
            yield from differences(one[key], other[key], f"{place} {key}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif isinstance(one, float) and isinstance(other, float):
        if not math.isclose(one, other, rel_tol=RELATIVE, abs_tol=ABSOLUTE):
            yield f"{place}: {one} against {other}"
    elif one != other:
        yield f"{place}: {str(one)[:200]} against {str(other)[:200]}"


def metrics_in(folder):
    files = [file.relative_to(folder) for file in Path(folder).rglob("metrics.json")]
    kept = [file for file in files if file.parts[0] != "runs"]
    return {str(file.parent): json.loads(Path(folder, file).read_text()) for file in kept}


expected, found = map(metrics_in, sys.argv[1:])
problems = list(differences(expected, found, ""))
print(*problems[:50], f"{len(expected)} runs compared, {len(problems)} differences", sep="\n")
sys.exit(bool(problems) or not expected)
