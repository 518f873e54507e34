"""Plots of games against time. Each module loads matplotlib, and so is imported on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
