def make_event(name):
    class Event:  # cause
        kind = name

    return Event()
