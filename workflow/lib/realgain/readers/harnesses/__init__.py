"""One reader per evaluation harness. `registry.READERS` lists them in order of precedence."""
