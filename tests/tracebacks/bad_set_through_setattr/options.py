class Options:
    @classmethod
    def parse(cls, values):
        options = cls()
        for key, value in values.items():
            setattr(options, key, value)
        return options

    def open_log(self):
        self.stream = open(self.log, "a")  # noqa: SIM115  # cause
