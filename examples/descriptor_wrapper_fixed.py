"""A guard for the field ends the recursion: the blank copy simply has no `__setstate__`."""

import copy


def wrap(descriptor):
    class DescriptorWrapper:
        def __init__(self, wrapped):
            self.wrapped = wrapped

        def __get__(self, instance, owner=None):
            return self.wrapped.__get__(instance, owner)

        def __getattr__(self, name):
            if name == "wrapped":
                raise AttributeError(name)
            return getattr(self.wrapped, name)

    return DescriptorWrapper(descriptor)


def main():
    wrapper = wrap(property(len))
    print(copy.copy(wrapper).fget)


if __name__ == "__main__":
    main()
