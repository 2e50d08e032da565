"""Other spellings of each program in `programs/`, as replacements in its text."""

_CATCH = "    except UnknownCommand as error:"
_CLOSE = '        if state["stream"] is not None:\n            state["stream"].close()\n'
_ALIAS = "    __getitem__ = __getattr__\n"
_LAZY = '        if name == "session":\n'
_REDACT = "redact(self.__getstate__())"
_SLOT = '    __slots__ = ("retry_after",)\n'
_LOOP = "EXTENSIONS = {}\n"
_ADOPT = "        self.__dict__ = state\n        upgrade(state)\n"
_SUPER = "        return super().__getattr__(name)\n"

SPELLINGS = {
    "caller_catches_own_error": [
        {
            "UnknownCommand(Exception)": "UnknownCommand(LookupError)",
            _CATCH: "    except LookupError as error:",
        },
        {
            "def reply": "ERRORS = (UnknownCommand, OSError)\n\n\ndef reply",
            _CATCH: "    except ERRORS as error:",
        },
        {
            "        raise UnknownCommand(name)": (
                "        return self.fail(name)\n"
                "\n"
                "    def fail(self, name):\n"
                "        raise UnknownCommand(name)"
            )
        },
        {_CATCH: '    except AttributeError:\n        return "bug"\n' + _CATCH},
    ],
    "copy_keeps_closed_handle": [
        {'state["stream"].close()': 'io.StringIO.close(state["stream"])'},
        {_CLOSE: "        if self.stream:\n            self.stream.close()\n"},
        {
            _CLOSE: (
                '        stream = state.get("stream")\n'
                "        if stream:\n"
                "            stream.close()\n"
            )
        },
        {
            _CLOSE: "        self.shut()\n",
            "    def is_busy": (
                "    def shut(self):\n"
                "        if self.stream:\n"
                "            self.stream.close()\n"
                "\n"
                "    def is_busy"
            ),
        },
    ],
    "dunder_guard_drops_name": [
        {"job.__name__": "job.__qualname__"},
        {"job.__name__": "job.__code__.co_name"},
        {
            "(self, name)": "(this, key)",
            "self.function is None": "not this.function",
            "(self.function, name)": "(this.function, key)",
        },
    ],
    "getitem_is_getattr": [
        {_ALIAS: "    def __getitem__(self, key):\n        return self.__getattr__(key)\n"},
        {_ALIAS: "    def __getitem__(self, key):\n        return getattr(self, key)\n"},
        {_ALIAS: "    __getitem__ = lambda self, key: Headers.__getattr__(self, key)\n"},
    ],
    "guard_hides_subclass_module": [
        {
            "class Averaged(Delegate, nn.Module):": (
                "class Net(nn.Module):\n    pass\n\n\nclass Averaged(Delegate, Net):"
            )
        },
        {"self.model": "self._inner"},
        {
            'getattr(super(), "__getattr__", None)': (
                "super().__getattr__ if isinstance(self, nn.Module) else None"
            )
        },
    ],
    "guard_leaves_deepcopy_forwarded": [
        {
            "= Decimal(amount)": "= amount",
            '("-2.50"': '(Decimal("-2.50")',
            '("2.50"': '(Decimal("2.50")',
        },
        {
            "        return getattr(self.amount, name)": (
                "        try:\n"
                "            return getattr(self.amount, name)\n"
                "        except AttributeError:\n"
                "            raise AttributeError(name) from None"
            )
        },
        {"getattr(self.amount, name)": "self.amount.__getattribute__(name)"},
    ],
    "guard_leaves_second_field": [
        {
            (
                "return {key: value for key, value in vars(self).items()"
                " if key not in self.transient}"
            ): 'return {"_values": self._values}'
        },
        {'{"_parent"}': 'frozenset("_parent _cache".split())'},
        {
            "self._parent is None": "not self.outer()",
            "    def __getstate__": (
                "    def outer(self):\n        return self._parent\n\n    def __getstate__"
            ),
        },
    ],
    "lazy_field_turned_away": [
        {
            "self.base_url = base_url": 'self.parts = {"session": Session(base_url)}',
            _LAZY: '        if name in self.__dict__.get("parts", ()):\n',
            (
                "self.session = Session(self.base_url)\n            return self.session"
            ): "return self.parts[name]",
        },
        {
            _LAZY: "        if name in self.LAZY:\n",
            "class Client:\n": 'class Client:\n    LAZY = ("session",)\n\n',
        },
        {_LAZY: '        if name.startswith("sess"):\n'},
        {
            (
                "self.session = Session(self.base_url)\n            return self.session"
            ): "return Session(self.base_url)"
        },
    ],
    "live_dict_hides_nested_edit": [
        {
            f"return json.dumps({_REDACT})": (
                "state = self.__getstate__()\n"
                '        state["options"]["password"] = "***"\n'
                "        return json.dumps(state)"
            )
        },
        {
            f"return json.dumps({_REDACT})": "return show(self)",
            "def works": (
                "def show(database):\n"
                "    return json.dumps(redact(database.__getstate__()))\n"
                "\n"
                "\n"
                "def works"
            ),
        },
        {
            f"return json.dumps({_REDACT})": (
                "state = self.__getstate__()\n"
                '        options = state.get("options")\n'
                '        options.update(password="***")\n'
                "        return json.dumps(state)"
            )
        },
    ],
    "live_dict_shared_on_purpose": [
        {"        self.__dict__ = model": '        object.__setattr__(self, "__dict__", model)'},
        {
            "        self.__dict__ = model": (
                "        self.attach(model)\n"
                "\n"
                "    def attach(self, model):\n"
                "        self.__dict__ = model"
            )
        },
        {
            "        self.__dict__ = model": "        share(self, model)",
            "def works": "def share(view, model):\n    view.__dict__ = model\n\n\ndef works",
        },
    ],
    "reduce_loses_errno": [
        {"FileNotFoundError": "ImportError", "self.errno =": "self.name =", ").errno": ").name"},
        {
            "FileNotFoundError": "SyntaxError",
            "self.errno =": "self.lineno =",
            ").errno": ").lineno",
        },
        {
            "StorageError(Exception)": "StorageError(OSError)",
            ", FileNotFoundError": "",
            "self.errno =": "self.filename =",
            ").errno": ").filename",
        },
    ],
    "reduce_loses_subclass_slots": [
        {_SLOT: '    __slots__ = "retry_after"\n'},
        {
            _SLOT: "",
            "class Throttled(HttpError)": "class Middle(HttpError):\n"
            + _SLOT
            + "\n\nclass Throttled(Middle)",
        },
        {
            _SLOT: (
                '    __slots__ = ("__wait",)\n'
                "    retry_after = property(lambda self: self.__wait)\n"
            ),
            "self.retry_after = ": "self.__wait = ",
        },
    ],
    "reduce_with_type_rebound": [
        {_LOOP: _LOOP + "from os import name as getattr\n", "(Exception)": "(OSError)"},
        {_LOOP: _LOOP + "tuple = object = str\n"},
        {
            _LOOP: _LOOP + "print(end=(hasattr := ''))\n",
            "(Exception):\n": '(Exception):\n    __slots__ = ("size",)\n\n',
        },
    ],
    "shallow_copy_hides_children": [
        {
            "        drop_callables(state)\n": (
                "        for value in state.values():\n"
                "            if isinstance(value, dict):\n"
                "                value.clear()\n"
            )
        },
        {"        drop_callables(state)\n": "        drop_callables(tree=self.hooks)\n"},
        {
            "        drop_callables(state)\n": '        del state["hooks"]["before"]\n',
            "self.hooks = hooks": "self.hooks = dict(hooks)",
        },
    ],
    "state_parameter_named_dict": [
        {
            "self.__dict__ = dict": "_, self.__dict__ = dict",
            "    def __setstate__": "    def __getstate__(self):\n"
            "        return 2, self.__dict__\n\n    def __setstate__",
        },
        {
            "(self, dict)": "(self, state)",
            "= dict\n": "= state\n",
            "class Bookmark": "dict = {}\n\n\nclass Bookmark",
        },
        {"self.__dict__ = dict": 'object.__setattr__(self, "__dict__", dict)'},
        {"(self, dict):\n": "(self, state):\n        dict = state\n"},
    ],
    "state_upgraded_by_helper": [
        {_ADOPT: "        self.__dict__ = values = state\n        upgrade(values)\n"},
        {
            _ADOPT: (
                "        values = state\n        self.__dict__ = values\n        upgrade(state)\n"
            )
        },
        {
            "class SavedGame:": (
                "class Base:\n"
                "    def __setstate__(self, state):\n"
                "        self.__dict__ = state\n"
                "\n"
                "\n"
                "class SavedGame(Base):"
            ),
            _ADOPT: "        super().__setstate__(state)\n        upgrade(state)\n",
        },
    ],
    "subclass_catches_key_error": [
        {"except KeyError": "except LookupError"},
        {"super().__getattr__(name)": "Settings.__getattr__(self, name)"},
        {
            "        return self[name]": (
                "        if self[name] is None:\n            return ''\n        return self[name]"
            )
        },
    ],
    "super_getattr_skips_sibling": [
        {
            _SUPER: (
                "        return super(  # the plugins\n"
                "            Order,  # after this class\n"
                "            self,\n"
                "        ).__getattr__(name)\n"
            )
        },
        {_SUPER: '        return None if name == "note" else super().__getattr__(name)\n'},
        {_SUPER: "        found = super().__getattr__(name)\n        return found\n"},
    ],
}
