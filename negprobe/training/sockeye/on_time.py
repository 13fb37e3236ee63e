"""sockeye.train, with --max-seconds checked after each update and not only at checkpoints.

This file is run by Sockeye's Python, which has no negprobe and may be an old one.
"""

from typing import Any


def main() -> None:
    from sockeye import train, training

    trainer = getattr(training, "EarlyStoppingTrainer", None) or training.GluonEarlyStoppingTrainer
    step = trainer._step

    def timed_step(self: Any, batch: Any) -> Any:
        result = step(self, batch)
        self.state.update_time_elapsed()
        if self.state.time_elapsed >= self.config.max_seconds:
            # Sockeye makes a last checkpoint when it reaches this.
            self.config.max_updates = self.state.updates
        return result

    trainer._step = timed_step
    train.main()


if __name__ == "__main__":
    main()
