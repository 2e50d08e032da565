import sys


class Console:
    def __init__(self, stream=None):
        self.stream = stream or sys.stdout  # cause

    def redraw(self, board):
        print(board.moves, file=self.stream)
