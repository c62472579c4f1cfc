"""Independent signals, mixed."""

import numpy as np

from hwml.data.synthetic import Generated, Sample


def mixed_signals(rng: np.random.Generator) -> Generated:
    time = np.arange(2000) / 250
    # No frequency is a small multiple of another, which would make the waves dependent.
    sources = np.column_stack(
        [
            np.sin(2 * np.pi * 1.13 * time),
            np.where(0.74 * time % 1 < 0.5, 1.0, -1.0),
            2 * (1.87 * time % 1) - 1,
            0.2 * rng.standard_normal(len(time)) ** 3,
        ]
    )
    mixing = rng.standard_normal((4, 4))
    return Generated(sources @ mixing.T, {"sources": sources, "mixing": mixing})


SAMPLES = {
    "mixed-signals": Sample(
        "mixed-signals.mat",
        "A sine, a square wave, a sawtooth and spiky noise, mixed at random.",
        mixed_signals,
    )
}
