"""Run models on prompts, through a cache. Only `engines` imports torch."""
