"""A helper upgrades the state after it has been adopted."""

import copy
import pickle


def upgrade(state):
    state.setdefault("difficulty", "normal")


class SavedGame:
    def __init__(self, level):
        self.level = level
        self.difficulty = "hard"

    def __setstate__(self, state):
        self.__dict__ = state
        upgrade(state)


def works():
    old = SavedGame(3)
    del old.difficulty  # as the first release wrote it
    assert pickle.loads(pickle.dumps(old)).difficulty == "normal"


def witness():
    game = SavedGame(3)
    copy.copy(game).level = 9
    assert game.level == 3
