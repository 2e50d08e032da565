"""A subclass catches the KeyError to supply its defaults."""


class Settings(dict):
    def __getattr__(self, name):
        return self[name]


class SiteSettings(Settings):
    DEFAULTS = {"language": "en"}

    def __getattr__(self, name):
        try:
            return super().__getattr__(name)
        except KeyError:
            if name in self.DEFAULTS:
                return self.DEFAULTS[name]
            raise AttributeError(name) from None


def works():
    assert SiteSettings(title="Blog").language == "en"


def witness():
    assert getattr(Settings(title="Blog"), "theme", None) is None
