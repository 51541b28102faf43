//! Rust's operators, for those types where a formula means the same by them.

use super::Expr;
use crate::formula::Scalar;
use crate::gl::Mapped;
use crate::{Float, Integer, Plain, Tensor, TensorRef, TensorViewMut, View};
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

/// Calls a macro for each type that borrows tensors for `'a`, after the type's own generic
/// parameters. An owned tensor has no lifetime to give the result, so it has its own rows.
macro_rules! for_operands {
    ($each:ident!($element:ty, $($rest:tt)*)) => {
        $each!([] Expr<'a, $element>, $($rest)*);
        $each!([] &'a TensorRef<$element>, $($rest)*);
        $each!([] &'a Tensor<$element>, $($rest)*);
        $each!([A] &'a View<'_, $element, A>, $($rest)*);
        $each!([A] View<'a, $element, A>, $($rest)*);
        $each!([] &'a Mapped<'_, $element>, $($rest)*);
    };
}

macro_rules! unary {
    ([$($access:ident)?] $type:ty, $trait:ident $method:ident $text:literal) => {
        impl<'a, T: Scalar + $trait $(, $access)?> $trait for $type {
            type Output = Expr<'a, T>;

            fn $method(self) -> Expr<'a, T> {
                Expr::from(self).unary($text)
            }
        }
    };
    ($trait:ident $method:ident $text:literal) => {
        for_operands!(unary!(T, $trait $method $text));

        impl<T: Scalar + $trait> $trait for Tensor<T> {
            type Output = Expr<'static, T>;

            fn $method(self) -> Self::Output {
                Expr::from(self).$method()
            }
        }
    };
}

unary!(Neg neg "-");
unary!(Not not "~");

macro_rules! tensor_first {
    ([$($access:ident)?] $type:ty, $trait:ident $method:ident $bound:ident $join:expr) => {
        impl<'a, T: Scalar + $bound, R: Into<Expr<'a, T>> $(, $access)?> $trait<R> for $type {
            type Output = Expr<'a, T>;

            fn $method(self, right: R) -> Expr<'a, T> {
                ($join)(Expr::from(self), right.into())
            }
        }
    };
}

macro_rules! owned_first {
    ([$($access:ident)?] $type:ty, $life:lifetime, $trait:ident $method:ident $bound:ident) => {
        impl<'a, T: Scalar + $bound $(, $access)?> $trait<$type> for Tensor<T> {
            type Output = Expr<$life, T>;

            fn $method(self, right: $type) -> Self::Output {
                Expr::<T>::from(self).$method(right)
            }
        }
    };
}

macro_rules! number_first {
    ([$($access:ident)?] $type:ty, $life:lifetime, $number:ty, $trait:ident $method:ident) => {
        impl<'a $(, $access)?> $trait<$type> for $number {
            type Output = Expr<$life, $number>;

            #[inline]
            fn $method(self, right: $type) -> Self::Output {
                Expr::<$number>::from(self).$method(right)
            }
        }
    };
}

macro_rules! in_place {
    ($type:ty, $trait:ident $assign:ident $method:ident $bound:ident) => {
        /// # Panics
        ///
        /// Where [`TensorRef::update`] gives an error.
        impl<'a, T: Scalar + $bound, R: Into<Expr<'a, T>>> $trait<R> for $type {
            #[track_caller]
            fn $assign(&mut self, right: R) {
                if let Err(error) = self.update(|left| left.$method(right)) {
                    panic!("cannot update a tensor: {error}");
                }
            }
        }
    };
}

macro_rules! binary {
    ($trait:ident $method:ident, $assigning:ident $assign:ident, $bound:ident, $join:expr) => {
        for_operands!(tensor_first!(T, $trait $method $bound $join));
        for_operands!(owned_first!(T, 'a, $trait $method $bound));
        owned_first!([] T, 'static, $trait $method $bound);
        owned_first!([] Tensor<T>, 'static, $trait $method $bound);
        in_place!(TensorRef<T>, $assigning $assign $method $bound);
        in_place!(Tensor<T>, $assigning $assign $method $bound);
        in_place!(TensorViewMut<'_, T>, $assigning $assign $method $bound);
    };
}

fn infix<'a, T>(text: &'static str) -> impl Fn(Expr<'a, T>, Expr<'a, T>) -> Expr<'a, T> {
    move |left, right| left.infix(text, right)
}

fn xor<'a, T>(left: Expr<'a, T>, right: Expr<'a, T>) -> Expr<'a, T> {
    left.function("bitwise_xor", [right])
}

// Among scalars, `Plain` leaves out bool, and `Not` leaves out the floats.
binary!(Add add, AddAssign add_assign, Plain, infix("+"));
binary!(Sub sub, SubAssign sub_assign, Plain, infix("-"));
binary!(Mul mul, MulAssign mul_assign, Plain, infix("*"));
binary!(Div div, DivAssign div_assign, Float, infix("/"));
binary!(BitAnd bitand, BitAndAssign bitand_assign, Not, infix("&"));
binary!(BitOr bitor, BitOrAssign bitor_assign, Not, infix("|"));
binary!(BitXor bitxor, BitXorAssign bitxor_assign, Not, xor);
binary!(Shl shl, ShlAssign shl_assign, Integer, infix("<<"));
binary!(Shr shr, ShrAssign shr_assign, Integer, infix(">>"));

/// Rust allows these only type by type.
macro_rules! numbers_first {
    ($($number:ty),* => $operators:tt) => {
        $(numbers_first!(@one $number, $operators);)*
    };
    (@one $number:ty, [$($trait:ident $method:ident),*]) => {
        $(for_operands!(number_first!($number, 'a, $number, $trait $method));)*
        $(number_first!([] Tensor<$number>, 'static, $number, $trait $method);)*
    };
}

numbers_first!(i8, i16, i32, i64, u8, u16, u32, u64 => [Add add, Sub sub, Mul mul, Shl shl, Shr shr]);
numbers_first!(i8, i16, i32, i64, u8, u16, u32, u64, bool => [BitAnd bitand, BitOr bitor, BitXor bitxor]);
numbers_first!(f32, f64 => [Add add, Sub sub, Mul mul, Div div]);
#[cfg(feature = "half")]
numbers_first!(half::f16, half::bf16 => [Add add, Sub sub, Mul mul, Div div]);
