import math


def ticks(low: float, high: float) -> list[float]:
    """Round values for an axis that spans these. They are few enough for a phone."""
    low, high = (low - 0.5, high + 0.5) if high - low < 1e-9 * max(abs(high), 1) else (low, high)
    power = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(power * one for one in (1, 2, 5, 10) if 4.001 * power * one >= high - low)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [round(step * place, 12) for place in range(first, last + 1)]
