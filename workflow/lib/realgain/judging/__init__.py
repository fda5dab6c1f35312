"""LLM-as-judge scoring modes, and a probe of whether the judge can solve the tasks itself."""
