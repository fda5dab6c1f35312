"""The built-in inference engines, which `realgain.registry.ENGINES` names."""
