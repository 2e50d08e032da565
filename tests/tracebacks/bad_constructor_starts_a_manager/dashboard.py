from counters import Counters


class Dashboard:
    counters = Counters()  # cause

    def show(self):
        print(dict(self.counters.values))


if __name__ == "__main__":
    Dashboard().show()
