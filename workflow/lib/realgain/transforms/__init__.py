"""Step functions from tables or files to a table.

`realgain.registry.TRANSFORMS` maps each YAML name to its function, whose parameter names are YAML keys.
"""
