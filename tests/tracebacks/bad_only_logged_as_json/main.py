import json
import pickle
import sys
import traceback

from session import Session


def store(table, key, value):
    table[key] = pickle.dumps(value)


def witness():
    try:
        store({}, "user", Session(["a", "b"]))
    except Exception as error:
        record = {"level": "error", "event": "not stored", "exc": traceback.format_exc()}
        print(json.dumps(record), file=sys.stderr)
        sys.exit(f"{type(error).__name__}: pickling failed, see the log")
