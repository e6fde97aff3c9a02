"""A sample of every format. In each module, `SAMPLES` maps a file name to a function of a phrase to plant."""

from importlib import import_module
from pkgutil import iter_modules

PHRASE = "zebra quartz 4711"


def all_samples():
    modules = (import_module(f"samples.{module.name}") for module in iter_modules(__path__))
    return {name: make for module in modules for name, make in getattr(module, "SAMPLES", {}).items()}


def with_text(kit):
    """The samples that hold the phrase: all but pictures, audio and video."""
    recordings = import_module("samples.media").SAMPLES
    return [name for name in all_samples() if name not in recordings and kit.read(name).image is None]


def write_all(folder):
    for name, make in all_samples().items():
        (folder / name).write_bytes(make(PHRASE))
    return folder
