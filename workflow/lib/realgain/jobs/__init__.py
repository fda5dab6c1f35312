"""One module for each rule, whose function `runner.py` calls in the job's own process."""
