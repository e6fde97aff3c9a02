"""A toy training loop that diverges, for `inspect` to watch. In a notebook: %run -i train.py"""

import time

config = {"rate": 0.1, "rate_growth": 1.05, "api_key": "not-a-real-key"}
steps = []
weight = 1.0
for step in range(1, 101):
    rate = config["rate"] * config["rate_growth"] ** step
    weight -= rate * 2 * (weight - 3) + 0.01
    steps.append({"step": step, "rate": rate, "loss": (weight - 3) ** 2})
print(steps[-1], flush=True)
time.sleep(600)  # stands for the hours that a real run goes on
