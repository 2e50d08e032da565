class Warmup:
    def __init__(self, steps):
        self.step = 0
        self.order = sorted(range(steps), key=lambda step: -step)
        self.rate = lambda step: min(1, step / steps)  # cause

    def state_dict(self):
        return dict(vars(self))
