"""The wrapper forwards `__name__` from its function."""

import copy


class Job:
    function = None

    def __init__(self, function, queue):
        self.function = function
        self.queue = queue

    def __call__(self, *args):
        return self.function(*args)

    def __getattr__(self, name):
        if self.function is None:
            return None
        return getattr(self.function, name)


def send_mail(address):
    return f"sent to {address}"


def works():
    registry = {job.__name__: job for job in [Job(send_mail, "slow")]}
    assert registry["send_mail"]("ada") == "sent to ada"


def witness():
    assert copy.copy(Job(send_mail, "slow")).queue == "slow"
