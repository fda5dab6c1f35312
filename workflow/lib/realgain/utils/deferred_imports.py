"""Keep a third-party module from loading a library that it imports but may never use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def defer_imports(*names: str) -> Iterator[None]:
    """Within the block, `import NAME` binds a proxy for each of `names`, which imports it on first use."""
    proxies = [_ModuleProxy(name) for name in names if name not in sys.modules]
    sys.modules.update({proxy.__name__: proxy for proxy in proxies})
    try:
        yield
    finally:
        for proxy in proxies:
            _unregister_proxy(proxy)


class _ModuleProxy(ModuleType):
    """importlib's LazyLoader would not do, since the `import` statement itself triggers it."""

    def __getattr__(self, attribute: str) -> object:
        _unregister_proxy(self)
        return getattr(import_module(self.__name__), attribute)


def _unregister_proxy(proxy: ModuleType) -> None:
    if sys.modules.get(proxy.__name__) is proxy:
        del sys.modules[proxy.__name__]
