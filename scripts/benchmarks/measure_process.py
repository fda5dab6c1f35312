"""Run the command `argv[2:]`, and write its wall seconds, CPU seconds and peak MB to the file `argv[1]`.

Linux counts a parent's peak memory towards its child's, so the parent must be a small process like this one.
"""

import os
import sys
import time

if __name__ == "__main__":
    output_file, *argv = sys.argv[1:]
    start_time = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ), 0)
    costs = time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    os.write(os.open(output_file, os.O_WRONLY), " ".join(map(str, costs)).encode())
    sys.exit(os.waitstatus_to_exitcode(status))
