class Board:
    def __init__(self):
        self.moves = []
        self._observers = []

    def subscribe(self, observer):
        self._observers.append(observer)

    def play(self, move):
        self.moves.append(move)
        for observer in self._observers:
            observer(self)
