import tempfile


class Journal:
    _journal = None

    def note(self, text):
        if self._journal is None:
            self._journal = tempfile.TemporaryFile()  # noqa: SIM115  # cause
        self._journal.write(text.encode())


class Trader(Journal):
    def __init__(self, score):
        self.score = score
        self.note("born")
