"""With `__slots__` the second base brings no `__dict__` of its own, and the proxy's is used."""

# needs: wrapt
import wrapt


class Trackable:
    __slots__ = ()

    def children(self):
        return list(self.values())


class DictWrapper(Trackable, wrapt.ObjectProxy):
    def __getattribute__(self, name):
        if name == "size":
            return len(self)
        return super().__getattribute__(name)


def main():
    weights = DictWrapper({"bias": 0.5})
    print(weights.size, weights.children())
    print(hasattr(weights, "__dict__"))


if __name__ == "__main__":
    main()
