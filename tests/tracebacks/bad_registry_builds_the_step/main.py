import io

import steps  # noqa: F401
from pipeline import Pipeline


def witness():
    Pipeline.from_config([{"type": "strip"}, {"type": "limit", "most": 3}]).save(io.BytesIO())
