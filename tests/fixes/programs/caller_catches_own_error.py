"""A function catches the project's own error, which the hook raises."""


class UnknownCommand(Exception):
    pass


class Commands:
    TABLE = {"ping": lambda: "pong"}

    def __getattr__(self, name):
        if name in self.TABLE:
            return self.TABLE[name]
        raise UnknownCommand(name)


def reply(line):
    try:
        return getattr(Commands(), line)()
    except UnknownCommand as error:
        return f"no such command: {error}"


def works():
    assert reply("ping") == "pong"
    assert reply("dance") == "no such command: dance"


def witness():
    assert not hasattr(Commands(), "dance")
