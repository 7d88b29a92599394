"""One part's answer, the range that earns its mark, and the mistakes that must not."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

TOLERANCE = 0.002
# The most that one rounding on the way, as the paper allows it, changes a number: in itself, and
# as a share of the number.
STEP, RELATIVE_STEP = 0.0005, 0.005


@dataclass(frozen=True)
class Answer:
    """``mistakes`` holds the result of each usual wrong method, under a name for the marker.

    ``drift`` is how far a right method can end from ``value``, as when it rounds on the way. It
    is needed where that can exceed the tolerance.
    """

    value: Any
    mistakes: dict[str, Any] = field(default_factory=dict)
    drift: float = 0

    @property
    def reach(self) -> float:
        """How far from the printed answer the key accepts. At 0, the answer must match."""
        if isinstance(self.value, str) or ("." not in shown(self.value, 9) and not self.drift):
            return 0
        tolerance = float(shown(TOLERANCE * max(1, abs(self.value))))
        return max(tolerance, math.ceil(round(1000 * self.drift, 6)) / 1000)

    @property
    def is_telling(self) -> bool:
        """Whether neither a usual mistake nor a plain 0 would earn the mark."""
        if isinstance(self.value, str):
            return self.value not in self.mistakes.values()
        # Twice the reach, because a student who uses a wrong method rounds on the way too.
        gap = 2 * max(self.reach, TOLERANCE) + STEP
        return all(abs(wrong - self.value) > gap for wrong in (0, *self.mistakes.values()))

    def for_the_key(self) -> str:
        text = f"**{shown(self.value)}**"
        if reach := self.reach:
            center = float(shown(self.value))
            text += f" (accept {shown(center - reach)} to {shown(center + reach)})"
        if self.mistakes:
            named = (f"{shown(wrong)} ({name})" for name, wrong in self.mistakes.items())
            text += f". Usual mistakes: {', '.join(named)}."
        return text


def shown(value: Any, decimals: int = 3) -> str:
    """Text as it is, and a number rounded as a student would: halves go up, away from zero."""
    if isinstance(value, str):
        return value
    exact = Decimal(f"{value:.11f}")  # floating point can land just below a half
    rounded = exact.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return f"{rounded.normalize() + 0:f}"  # adding 0 turns -0 into 0
