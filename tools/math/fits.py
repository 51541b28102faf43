"""What each polynomial of the math functions approximates, where, and how closely."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp

Real = Any
Curve = Callable[[Real], Real]


@dataclass(frozen=True)
class Fit:
    """A polynomial in x that is near `target` on an interval."""

    name: str
    meaning: str
    interval: tuple[float, float]
    target: Curve
    # The relative error of the function's result, for each unit of error in the polynomial.
    weight: Curve
    # The most that it may add to that relative error, in units of 2^-24 or 2^-53.
    tolerance: float


def _of_square(curve: Curve) -> Curve:
    return lambda z: curve(mp.sqrt(z))


def _odd_tail(name: str, function: Curve, reach: float, tolerance: float) -> Fit:
    return Fit(
        f"{name}_tail",
        f"({name}(r) - r) / r^3, where x = r^2",
        (0, reach**2),
        _of_square(lambda r: (function(r) - r) / r**3),
        _of_square(lambda r: r**3 / function(r)),
        tolerance,
    )


def _exponentials(is_f32: bool) -> list[Fit]:
    reach = 0.3469
    return [
        Fit(
            "exp_tail",
            "(e^x - 1 - x) / x^2",
            (-reach, reach),
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / mp.exp(r),
            0.1,
        ),
        Fit(
            "expm1_tail",
            "(e^x - 1 - x) / x^2, for a result that may be small",
            (-reach, reach),
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / mp.expm1(r),
            0.3,
        ),
        Fit(
            "exp2_slope",
            "(2^x - 1) / x",
            (-0.5, 0.5),
            lambda r: (2**r - 1) / r,
            lambda r: r / 2**r,
            0.25,
        ),
        _odd_tail("sinh", mp.sinh, reach, 0.3),
        Fit(
            "cosh_tail",
            "(cosh(r) - 1) / r^2, where x = r^2",
            (0, reach**2),
            _of_square(lambda r: (mp.cosh(r) - 1) / r**2),
            lambda z: 2 * z,
            0.3,
        ),
        _odd_tail("tanh", mp.tanh, 0.6875, 0.4),
        Fit(
            "tanh_slope",
            "(e^2x - 1) / x, as closely as tanh needs it",
            (-reach / 2, reach / 2),
            lambda r: mp.expm1(2 * r) / r,
            lambda r: 0.33 * r / mp.exp(2 * r),
            0.6 if is_f32 else 0.3,
        ),
    ]


def _logarithms(is_f32: bool) -> list[Fit]:
    reach = 0.17158
    series = _of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3)
    meaning = "(log(1 + x) - x) / x^2 for f32; for f64, 2 (atanh(s) - s) / s^3, where x = s^2"
    return [
        Fit(
            "log_tail",
            meaning,
            (-0.2929, 0.41422),
            lambda f: (mp.log1p(f) - f) / f**2,
            lambda f: f**2 / mp.log1p(f),
            0.6,
        )
        if is_f32
        else Fit("log_tail", meaning, (0, reach**2), series, lambda z: z / 2, 0.3),
        Fit(
            "wide_log_tail",
            "2 (atanh(s) - s - s^3 / 3) / s^5, where x = s^2",
            (0, reach**2),
            lambda z: (series(z) - mp.mpf(2) / 3) / z,
            # A power multiplies the error by the logarithm of its result.
            lambda z: z**2 / 2 * (104 if is_f32 else 745),
            0.2,
        ),
    ]


def _trigonometric(is_f32: bool) -> list[Fit]:
    # Past pi / 4, since the multiple of pi / 2 is chosen with a rounded factor.
    reach = 0.7908 if is_f32 else 0.7854
    return [
        _odd_tail("sin", mp.sin, reach, 0.2),
        Fit(
            "cos_tail",
            "(cos(r) - 1) / r^2, where x = r^2",
            (0, reach**2),
            _of_square(lambda r: (mp.cos(r) - 1) / r**2),
            _of_square(lambda r: r**2 / mp.cos(r)),
            0.2,
        ),
        _odd_tail("tan", mp.tan, reach, 0.35),
        _odd_tail("asin", mp.asin, 0.54031, 0.3),
        _odd_tail("atan", mp.atan, 1, 0.35),
    ]


def _erfinv_ratio(w: Real) -> Real:
    y = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(y) / y


def _error_functions(is_f32: bool) -> list[Fit]:
    erf_end, erfc_end, pivot = (4, 10.125, 2) if is_f32 else (6, 27.25, 4)
    middle, erfinv_end = (0, 4) if is_f32 else (2, 6.01)

    def scaled_erfc(q: Real) -> Real:
        a = pivot * (1 + q) / (1 - q)
        return (a + pivot) * mp.erfc(a) * mp.exp(a * a)

    return [
        Fit(
            "erf_tail",
            "erf(a) / a - 1, where x = a^2",
            (0, 1),
            _of_square(lambda a: mp.erf(a) / a - 1),
            _of_square(lambda a: a / mp.erf(a)),
            0.4,
        ),
        Fit(
            "erf_exponent",
            "log2(erfc(1 + x))",
            (0, erf_end - 1),
            lambda u: mp.log(mp.erfc(1 + u), 2),
            # The floor holds the far end, where erfc is below the last place of erf.
            lambda u: 0.7 * (mp.erfc(1 + u) + (2**-22 if is_f32 else 2**-51)),
            0.35,
        ),
        Fit(
            "erfc_factor",
            "(a + k) erfc(a) e^(a^2), where x = (a - k) / (a + k) and k is 2 for f32, 4 for f64",
            (-1, (erfc_end - pivot) / (erfc_end + pivot)),
            scaled_erfc,
            lambda q: 1 / scaled_erfc(q),
            0.5,
        ),
        Fit(
            "erfinv_center",
            "erfinv(y) / y, where -log(1 - y^2) is x for f32, x + 2 for f64",
            (-middle, 5 - middle),
            lambda u: _erfinv_ratio(u + middle),
            lambda u: 1 / _erfinv_ratio(u + middle),
            0.8,
        ),
        Fit(
            "erfinv_edge",
            "erfinv(y) / y, where sqrt(-log(1 - y^2)) is x + 3 for f32, x + 4 for f64",
            (2.236 - (3 if is_f32 else 4), erfinv_end - (3 if is_f32 else 4)),
            lambda u: _erfinv_ratio((u + (3 if is_f32 else 4)) ** 2),
            lambda u: 1 / _erfinv_ratio((u + (3 if is_f32 else 4)) ** 2),
            0.8,
        ),
    ]


def _stirling(a: Real) -> Real:
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


def _gamma(_: bool) -> list[Fit]:
    return [
        Fit(
            "lgamma_tail",
            "(lgamma(2 + x) - (1 - Euler's constant) x) / x^2",
            (-0.5, 0.5),
            lambda t: (mp.loggamma(2 + t) - (1 - mp.euler) * t) / t**2,
            lambda t: t**2 / min(abs(mp.loggamma(2 + t)), abs(mp.loggamma(1 + t))),
            0.25,
        ),
        Fit(
            "stirling_tail",
            "a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), where x = 1 / a^2",
            (0, 0.16),
            _of_square(lambda v: _stirling(1 / v)),
            _of_square(lambda v: v / mp.loggamma(1 / v)),
            0.2,
        ),
        Fit(
            "sinpi_tail",
            "(sin(pi d) / pi - d) / d^3, where x = d^2",
            (0, 0.25),
            _of_square(lambda d: (mp.sinpi(d) / mp.pi - d) / d**3),
            _of_square(lambda d: d**3 * mp.pi / mp.sinpi(d)),
            0.3,
        ),
    ]


def fits(is_f32: bool) -> list[Fit]:
    families = (_exponentials, _logarithms, _trigonometric, _error_functions, _gamma)
    return [fit for family in families for fit in family(is_f32)]
