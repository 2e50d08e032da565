"""The words by which a pool of unknown origin is told, in a file's entry and in its code."""

from lint_rules.models.sink_models import SINKS

TASK_METHODS = {sink.called for sink in SINKS if sink.is_of_pool and sink.task}
POOL_WORDS = ("pool", "executor")  # in the name of what is taken for one
