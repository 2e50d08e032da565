"""The hook makes `session` on first use."""

import copy


class Session:
    def __init__(self, url):
        self.url = url

    def get(self, path):
        return f"{self.url}/{path}"


class Client:
    def __init__(self, base_url):
        self.base_url = base_url

    def __getattr__(self, name):
        if name == "session":
            self.session = Session(self.base_url)
            return self.session
        return getattr(self.session, name)


def works():
    assert Client("api").get("users") == "api/users"


def witness():
    assert copy.copy(Client("api")).get("users") == "api/users"
