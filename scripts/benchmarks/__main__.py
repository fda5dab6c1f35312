"""The child process of `timing.Call`: set up a workload, time it, and print the result as the last line."""

import json
import os
import resource
import sys
import time
from importlib import import_module

from benchmarks.timing import terminate_on_timeout


def get_cpu_seconds():
    """Return the user and system time of this process and its finished children."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


if __name__ == "__main__":
    module, function, arguments, timeout_seconds = sys.argv[1:]
    workload = getattr(import_module(module), function)(*json.loads(arguments))
    with terminate_on_timeout(os.getpgrp(), json.loads(timeout_seconds)):
        start_time, start_cpu_seconds = time.perf_counter(), get_cpu_seconds()
        result = workload()
        wall_seconds, cpu_seconds = time.perf_counter() - start_time, get_cpu_seconds() - start_cpu_seconds
        print("\n" + json.dumps([wall_seconds, cpu_seconds, result]))
