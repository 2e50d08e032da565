"""Regenerate lint_rules/models/classes/ from the pinned releases and catalogue.toml.

From the project's root, under Python 3.11:

    pip install -r scripts/models/requirements.txt
    python -m scripts.models            # with --check, only say whether the files are current

There is one file for each top-level module, with these keys. Empty ones are left out.

    release       the release that was read
    aliases       other spelling -> a class's name, in the file of the spelling's top-level module
    roles         spelling of a function -> what it does; catalogue.toml explains the roles
    classes       name -> what follows

    bases         their names, without `object`
    ends          its own methods that do not reach `super().<same name>`, and those written in C
    cooperates    its own methods that do
    stubs         its own methods that are empty, abstract, or only raise NotImplementedError
    attributes    every other name that the class itself defines
    fields        instance attributes that its own methods assign
    numbers       an exception's fields in C that take nothing but an integer
    state         what its own `__getstate__` returns: the "live" dict, a "copy", or an "envelope"
                  with the live dict under "__dict__"; or a "part" of it, whose keys are in `saves`
    rebuild       how its own `__reduce__` rebuilds: through "init", from a "blank" instance, or
                  some "other" way
    traits        "no-dict": its instances have no `__dict__`; "uncopyable": copy and pickle refuse
                  it and its subclasses; and those that catalogue.toml gives
    hooks, harmless, init_switch, until: as catalogue.toml gives them
"""
