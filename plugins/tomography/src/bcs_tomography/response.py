"""How absorption grows with the length of a path through the material."""

from dataclasses import dataclass

import numpy as np

LEAST_SLOPE = 0.15  # of the curve at the longest path, over its slope at the start


@dataclass(frozen=True)
class Response:
    """gain s + hardening s^2 for a path of s bins. Hardening is negative: soft rays are absorbed first."""

    gain: float
    hardening: float = 0.0

    def absorption(self, paths: np.ndarray) -> np.ndarray:
        straight = np.maximum(paths - self._bend, 0)
        curved = paths - straight
        return self.gain * (curved + LEAST_SLOPE * straight) + self.hardening * curved**2

    def paths(self, absorption: np.ndarray) -> np.ndarray:
        """The inverse of `absorption`."""
        square = np.maximum(1 + 4 * self.hardening * absorption / self.gain**2, LEAST_SLOPE**2)
        curved = np.minimum(2 * absorption / (self.gain * (1 + np.sqrt(square))), self._bend)
        return curved + (absorption - self.absorption(curved)) / (LEAST_SLOPE * self.gain)

    def scaled(self, factor: float) -> "Response":
        return Response(factor * self.gain, factor * self.hardening)

    def bent(self, factor: float, path: float) -> "Response":
        """With a multiple of the gain, and the same absorption for this path if that bends it downwards."""
        return Response(factor * self.gain, min(self.hardening + (1 - factor) * self.gain / (path or 1), 0))

    def scaled_to(self, paths: np.ndarray, absorption: np.ndarray) -> "Response":
        """The multiple of this curve that fits best."""
        return self.scaled(Response.fitted(self.absorption(paths), absorption, may_bend=False).gain)

    @property
    def _bend(self) -> float:
        """The path past which the curve goes on straight, so that it never turns down."""
        return (LEAST_SLOPE - 1) * self.gain / (2 * self.hardening) if self.hardening < 0 else np.inf

    @classmethod
    def fitted(
        cls,
        paths: np.ndarray,
        absorption: np.ndarray,
        weights: np.ndarray | None = None,
        may_bend: bool = True,
    ) -> "Response":
        """By least squares. It is a straight line unless the data bend downwards."""
        s, y = paths.ravel(), absorption.ravel()
        weighted = s if weights is None else s * weights.ravel()
        powers = np.array([weighted, weighted * s])
        gain, hardening = np.linalg.lstsq(powers @ np.array([s, s * s]).T, powers @ y, rcond=1e-14)[0]
        if may_bend and gain > 0 > hardening:
            return cls(float(gain), float(hardening))
        return cls(max(float(weighted @ y / (weighted @ s or 1)), 1e-100))

    @classmethod
    def envelope(cls, paths: np.ndarray, absorption: np.ndarray, share: float) -> "Response":
        """The curve with `share` of the rays below it. The top ones are those that meet no hole."""
        long = paths > 0.15 * paths.max()
        paths, absorption = paths[long], absorption[long]
        response = cls.fitted(paths, absorption)
        for _ in range(40):  # quantile regression, by reweighting
            above = absorption - response.absorption(paths)
            weights = np.where(above > 0, share, 1 - share) / (np.abs(above) + 1e-3 * absorption.max())
            response = cls.fitted(paths, absorption, weights)
        return response
