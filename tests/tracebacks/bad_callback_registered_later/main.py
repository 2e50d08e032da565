import pickle

from training import Trainer


def witness():
    trainer = Trainer()
    for event in "start", "end":
        trainer.on(event, lambda state: print(state))  # cause
    trainer.history.sort(key=lambda row: row[0])
    trainer.checkpoint(pickle.dumps)
