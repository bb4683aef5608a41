"""Self-organizing maps: the Python API, which `__init__.pyi` lists. Each module loads when first used, and no Qt."""

import lazy_loader

__version__ = "2.0.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
