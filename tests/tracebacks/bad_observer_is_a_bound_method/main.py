import copy

from board import Board
from view import Console


def best_move(board):
    for move in range(3):
        trial = copy.deepcopy(board)
        trial.play(move)


def witness():
    board = Board()
    board.subscribe(Console().redraw)
    best_move(board)
