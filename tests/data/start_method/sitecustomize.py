"""On PYTHONPATH, it gives each new interpreter the default start method that a test asks for."""

import multiprocessing
import os

default = multiprocessing.context._default_context
default._default_context = multiprocessing.get_context(os.environ["DEFAULT_START_METHOD"])
