"""Redacting even a copy of the state wipes the live password."""

import json


def redact(state):
    for key, value in state.items():
        if isinstance(value, dict):
            redact(value)
        elif key == "password":
            state[key] = "***"
    return state


class Database:
    def __init__(self, host, password):
        self.host = host
        self.options = {"password": password}

    def __getstate__(self):
        return self.__dict__

    def describe(self):
        return json.dumps(redact(self.__getstate__()))


def works():
    assert "tulip" not in Database("db1", "tulip").describe()


def witness():
    database = Database("db1", "tulip")
    database.describe()
    assert database.options["password"] == "tulip"
