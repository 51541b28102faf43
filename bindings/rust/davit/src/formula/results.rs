//! The Rust types that a call's results can be taken as.

use crate::checked::TensorInfo;
use crate::{Device, Dtype, Element, Error, Result, Tensor, Untyped};

/// What a result of a call would be.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResultInfo {
    /// The type of the elements.
    pub dtype: Dtype,
    /// The extent of each axis.
    pub shape: Vec<usize>,
    /// The size of the elements.
    pub byte_len: usize,
    /// Where it would be.
    pub device: Device,
}

impl ResultInfo {
    pub(super) fn of(info: &TensorInfo) -> Self {
        let shape = info.shape[..info.rank as usize].iter().map(|&n| n as usize).collect();
        let byte_len = info.byte_count as usize;
        Self { dtype: info.dtype, shape, byte_len, device: Device(info.device) }
    }
}

/// What a Rust type asks of a result.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    dtype: Option<Dtype>,
    is_number: bool,
}

impl Need {
    const ANY: Self = Self { dtype: None, is_number: false };

    pub(super) fn check(self, index: usize, dtype: Dtype, shape: &[usize]) -> Result<()> {
        if let Some(wanted) = self.dtype.filter(|&wanted| wanted != dtype) {
            return Err(Error::invalid(format!(
                "result {index} is {dtype}, but {wanted} is asked for; to convert it, write \
                 {wanted}(...) in the text"
            )));
        }
        if self.is_number && shape.iter().any(|&extent| extent != 1) {
            return Err(Error::invalid(format!(
                "result {index} has shape {shape:?}, but one number is asked for"
            )));
        }
        Ok(())
    }
}

/// One result: a `Tensor<T>`, a `Tensor<Untyped>` of whatever type the text gives, or a number,
/// for which the call waits. Nothing is converted, so `T` must be the type that the text gives.
pub trait FromResult: Sized {
    #[doc(hidden)]
    const NEED: Need;

    #[doc(hidden)]
    fn from_result(result: Tensor) -> Result<Self>;
}

impl FromResult for Tensor<Untyped> {
    const NEED: Need = Need::ANY;

    fn from_result(result: Tensor) -> Result<Self> {
        Ok(result)
    }
}

impl<T: Element> FromResult for Tensor<T> {
    const NEED: Need = Need { dtype: Some(T::DTYPE), is_number: false };

    fn from_result(result: Tensor) -> Result<Self> {
        Ok(result.into_typed()?)
    }
}

impl<T: Element> FromResult for T {
    const NEED: Need = Need { dtype: Some(T::DTYPE), is_number: true };

    fn from_result(result: Tensor) -> Result<Self> {
        result.into_typed()?.item()
    }
}

/// The results of a call that have no `out`: one [`FromResult`], a tuple of up to eight, a `Vec`
/// of any number of one type, or `()` for none.
pub trait Results: Sized {
    #[doc(hidden)]
    const COUNT: Option<usize>;

    #[doc(hidden)]
    fn need(index: usize) -> Need;

    #[doc(hidden)]
    fn from_results(results: Vec<Tensor>) -> Result<Self>;
}

fn exactly<const N: usize>(results: Vec<Tensor>) -> Result<[Tensor; N]> {
    results.try_into().map_err(|all: Vec<_>| wrong_count(all.len(), N))
}

pub(super) fn wrong_count(given: usize, wanted: usize) -> Error {
    Error::invalid(format!(
        "the count of results with no out is {given}, but the type asked for holds {wanted}"
    ))
}

impl<A: FromResult> Results for A {
    const COUNT: Option<usize> = Some(1);

    fn need(_: usize) -> Need {
        A::NEED
    }

    fn from_results(results: Vec<Tensor>) -> Result<Self> {
        let [result] = exactly(results)?;
        A::from_result(result)
    }
}

impl<A: FromResult> Results for Vec<A> {
    const COUNT: Option<usize> = None;

    fn need(_: usize) -> Need {
        A::NEED
    }

    fn from_results(results: Vec<Tensor>) -> Result<Self> {
        results.into_iter().map(A::from_result).collect()
    }
}

macro_rules! tuple {
    ($count:literal: $($type:ident $value:ident),*) => {
        impl<$($type: FromResult),*> Results for ($($type,)*) {
            const COUNT: Option<usize> = Some($count);

            fn need(index: usize) -> Need {
                [$($type::NEED),*].get(index).copied().unwrap_or(Need::ANY)
            }

            fn from_results(results: Vec<Tensor>) -> Result<Self> {
                let [$($value),*] = exactly(results)?;
                Ok(($($type::from_result($value)?,)*))
            }
        }
    };
}

tuple!(0:);
tuple!(2: A a, B b);
tuple!(3: A a, B b, C c);
tuple!(4: A a, B b, C c, D d);
tuple!(5: A a, B b, C c, D d, E e);
tuple!(6: A a, B b, C c, D d, E e, F f);
tuple!(7: A a, B b, C c, D d, E e, F f, G g);
tuple!(8: A a, B b, C c, D d, E e, F f, G g, H h);
