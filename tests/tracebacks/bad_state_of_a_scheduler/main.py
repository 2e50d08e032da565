import io

from training.loop import Trainer
from training.schedules import Warmup


def witness():
    trainer = Trainer({"schedule": Warmup(10)})
    trainer.fit(io.BytesIO())
