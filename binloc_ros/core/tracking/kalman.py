"""A Kalman filter over one angle and its rate of change, as talkers and the neck both need."""

import math

from binloc_ros.core.kernels import Record, subroutine


@subroutine
def wrapped(angle: float) -> float:
    """The same direction in [-pi, pi), for kernels."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@subroutine
def gaussian(error: float, variance: float) -> float:
    """The normal density."""
    exponent = 0.5 * error * error / variance
    return math.exp(-exponent) / math.sqrt(math.tau * variance) if exponent < 30 else 0.0


@subroutine
def place_at(belief: Record, weight: float, angle: float, variance: float) -> None:
    """Start a belief at rest."""
    belief.weight, belief.angle, belief.variance = weight, angle, variance
    belief.rate = belief.covariance = belief.rate_variance = 0.0


@subroutine
def predict(belief: Record, dt: float, persistence: float, rate_noise: float) -> None:
    """Keep a share of the rate, add `rate_noise` to its variance, and move on by `dt` seconds."""
    belief.rate *= persistence
    belief.covariance *= persistence
    belief.rate_variance = belief.rate_variance * persistence * persistence + rate_noise
    belief.angle = wrapped(belief.angle + dt * belief.rate)
    belief.variance += dt * (2 * belief.covariance + dt * belief.rate_variance)
    belief.covariance += dt * belief.rate_variance


@subroutine
def correct(belief: Record, error: float, noise: float, share: float) -> None:
    """Take in a measurement of the angle, which is of this belief with probability `share`."""
    total = belief.variance + noise
    gain, rate_gain = belief.variance / total, belief.covariance / total
    belief.angle = wrapped(belief.angle + share * gain * error)
    belief.rate += share * rate_gain * error
    shrink = share * (total - (1 - share) * error * error)
    belief.variance -= shrink * gain * gain
    belief.covariance -= shrink * gain * rate_gain
    belief.rate_variance -= shrink * rate_gain * rate_gain


@subroutine
def absorb(belief: Record, other: Record, weight: float) -> None:
    """Move `weight` from `other` into `belief`, matching the moments of their mixture."""
    share = weight / (belief.weight + weight + 1e-100)
    apart, faster = wrapped(other.angle - belief.angle), other.rate - belief.rate
    belief.angle += share * apart
    belief.rate += share * faster
    rest = 1 - share
    belief.variance += share * (other.variance - belief.variance + rest * apart * apart)
    belief.covariance += share * (other.covariance - belief.covariance + rest * apart * faster)
    belief.rate_variance += share * (
        other.rate_variance - belief.rate_variance + rest * faster * faster
    )
    belief.weight += weight
    other.weight -= weight
