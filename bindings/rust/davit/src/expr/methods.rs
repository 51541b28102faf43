//! The functions and reductions of formulas, as methods of both expressions and tensors.

use super::{Axes, Expr, Step};
use crate::formula::Scalar;
use crate::{Float, Plain, TensorRef};

/// Each row gives a method of `Expr`, and one of `TensorRef` that calls it.
macro_rules! methods {
    (impl<$($t:ident: [$($bound:tt)*])?> $element:ty, $life:lifetime {$(
        $(#[$doc:meta])*
        fn $name:ident$(<$u:ident>)?($this:ident $(, $operand:ident: $type:ty)*) -> $result:ty
            $body:block
    )*}) => {
        impl<$life $(, $t: $($bound)*)?> Expr<$life, $element> {$(
            $(#[$doc])*
            pub fn $name$(<$u: Scalar>)?($this $(, $operand: $type)*) -> Expr<$life, $result> $body
        )*}

        impl<$($t: $($bound)*)?> TensorRef<$element> {$(
            $(#[$doc])*
            pub fn $name<$life $(, $u: Scalar)?>(
                &$life self $(, $operand: $type)*
            ) -> Expr<$life, $result> {
                self.expr().$name($($operand),*)
            }
        )*}
    };
}

impl<'a, T> Expr<'a, T> {
    fn reduce<U>(self, name: &'static str, axes: Axes, keywords: &str) -> Expr<'a, U> {
        Expr::of(Step::Function(name, axes.keywords() + keywords), vec![self.node])
    }
}

methods!(impl<T: [Scalar]> T, 'a {
    /// `==` of each element.
    fn eq(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix("==", other.into()) }
    /// `!=` of each element.
    fn ne(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix("!=", other.into()) }
    /// `<` of each element.
    fn lt(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix("<", other.into()) }
    /// `<=` of each element.
    fn le(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix("<=", other.into()) }
    /// `>` of each element.
    fn gt(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix(">", other.into()) }
    /// `>=` of each element.
    fn ge(self, other: impl Into<Expr<'a, T>>) -> bool { self.infix(">=", other.into()) }
    /// The lesser of each pair. A NaN wins.
    fn minimum(self, other: impl Into<Expr<'a, T>>) -> T {
        self.function("minimum", [other.into()])
    }
    /// The greater of each pair. A NaN wins.
    fn maximum(self, other: impl Into<Expr<'a, T>>) -> T {
        self.function("maximum", [other.into()])
    }
    /// Limits each element to a range. If the bounds are reversed, `high` wins.
    fn clamp(self, low: impl Into<Expr<'a, T>>, high: impl Into<Expr<'a, T>>) -> T {
        self.function("clip", [low.into(), high.into()])
    }

    /// The sum. That of floats is exact, and rounded once. That of integers has 64 bits and wraps.
    fn sum(self, axes: impl Into<Axes>) -> T::Sum { self.reduce("sum", axes.into(), "") }
    /// The least element, or NaN if there is one. No elements at all are an error.
    fn min(self, axes: impl Into<Axes>) -> T { self.reduce("min", axes.into(), "") }
    /// The greatest element, likewise.
    fn max(self, axes: impl Into<Axes>) -> T { self.reduce("max", axes.into(), "") }
    /// Where the first least element is: along one axis, or for `..` in row-major order.
    fn argmin(self, axis: impl Into<Axes>) -> i64 { self.reduce("argmin", axis.into(), "") }
    /// Where the first greatest element is, likewise.
    fn argmax(self, axis: impl Into<Axes>) -> i64 { self.reduce("argmax", axis.into(), "") }
});

methods!(impl<> bool, 'a {
    /// Whether any element is true.
    fn any(self, axes: impl Into<Axes>) -> bool { self.reduce("any", axes.into(), "") }
    /// Whether every element is true.
    fn all(self, axes: impl Into<Axes>) -> bool { self.reduce("all", axes.into(), "") }
    /// `yes` where this is true, and elsewhere `no`.
    fn select<U>(self, yes: impl Into<Expr<'a, U>>, no: impl Into<Expr<'a, U>>) -> U {
        self.function("where", [yes.into(), no.into()])
    }
});

methods!(impl<T: [Scalar + Plain]> T, 'a {
    /// The magnitude of each element.
    fn abs(self) -> T { self.unary("abs") }
    /// -1, 0 or 1, and NaN for NaN.
    fn sign(self) -> T { self.unary("sign") }
    /// Each element to a power.
    fn pow(self, exponent: impl Into<Expr<'a, T>>) -> T { self.infix("**", exponent.into()) }
    /// The quotient, rounded down. An integer over 0 gives 0.
    fn div_floor(self, divisor: impl Into<Expr<'a, T>>) -> T { self.infix("//", divisor.into()) }
    /// What [`div_floor`](Self::div_floor) leaves, which has the divisor's sign.
    fn rem_floor(self, divisor: impl Into<Expr<'a, T>>) -> T { self.infix("%", divisor.into()) }
});

methods!(impl<T: [Scalar + Float]> T, 'a {
    /// The exact sum over the count. For integers, [`cast`](Expr::cast) first.
    fn mean(self, axes: impl Into<Axes>) -> T { self.reduce("mean", axes.into(), "") }
    /// The variance, whose divisor is the count less `ddof`.
    fn var(self, axes: impl Into<Axes>, ddof: u32) -> T {
        self.reduce("var", axes.into(), &format!(", ddof={ddof}"))
    }
    /// The standard deviation, likewise.
    fn std(self, axes: impl Into<Axes>, ddof: u32) -> T {
        self.reduce("std", axes.into(), &format!(", ddof={ddof}"))
    }
    /// `self * factor + term`, rounded once.
    fn mul_add(self, factor: impl Into<Expr<'a, T>>, term: impl Into<Expr<'a, T>>) -> T {
        self.function("fma", [factor.into(), term.into()])
    }
    /// The angle of each point `(x, self)`.
    fn atan2(self, x: impl Into<Expr<'a, T>>) -> T { self.function("atan2", [x.into()]) }
    /// The length of each vector `(self, other)`.
    fn hypot(self, other: impl Into<Expr<'a, T>>) -> T {
        self.function("hypot", [other.into()])
    }
});

/// Each has the name that Rust gives it, and then that of formulas.
macro_rules! float_functions {
    ($result:ty: $($name:ident $function:literal),*) => {
        methods!(impl<T: [Scalar + Float]> T, 'a {$(
            #[doc = concat!("`", $function, "` of formulas, for each element.")]
            fn $name(self) -> $result { self.unary($function) }
        )*});
    };
}

float_functions!(bool: is_nan "isnan", is_infinite "isinf", is_finite "isfinite");
float_functions!(T: floor "floor", ceil "ceil", trunc "trunc", round_ties_even "round",
    sqrt "sqrt", exp "exp", exp2 "exp2", exp_m1 "expm1",
    ln "log", log2 "log2", log10 "log10", ln_1p "log1p",
    sin "sin", cos "cos", tan "tan", asin "asin", acos "acos", atan "atan",
    sinh "sinh", cosh "cosh", tanh "tanh",
    erf "erf", erfc "erfc", erfinv "erfinv", ln_gamma "lgamma");
