"""Makes the examples' data, logs and weights from fixed seeds. Run `python -m examples.make` in the checkout."""

from examples.make import diffusion, lean, screenshot, svg
from examples.make.formats import Files


def all_files() -> Files:
    """Each path, relative to examples/, with its content before any compression."""
    return svg.files() | screenshot.files() | diffusion.files() | lean.files()
