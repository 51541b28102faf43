//! Formulas: arithmetic, reductions, gathers and draws, written as a short text and fused. They
//! give the same bits on every device. Davit's `docs/formulas.md` specifies the language.
//!
//! ```
//! use davit::{Current, Formula, Rng, Tensor};
//!
//! let moments = Formula::new("y = scale * normal(rng); y, std(y)")?;
//! let mut rng = Rng::new(Current, 42)?;
//! let call = moments.call().arg("scale", 2).rng("rng", &mut rng).shape([10_000]);
//!
//! let (values, deviation): (Tensor<f32>, f32) = call.run()?;
//! assert!(values.len() == 10_000 && (deviation - 2.0).abs() < 0.1);
//! # Ok::<(), davit::Error>(())
//! ```

mod call;
mod operand;
mod results;

pub use call::Call;
pub use operand::{Operand, Scalar};
pub use results::{FromResult, ResultInfo, Results};

pub(crate) use operand::{Operands, first_stream};

use crate::{Error, Handle, Result, api, sys};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A text that has been read, and can run on any device. Clones share what is compiled for it.
#[derive(Clone)]
pub struct Formula(Arc<Parts>);

struct Parts {
    handle: Handle,
    text: Box<str>,
    result_count: usize,
}

impl Formula {
    /// Reads a text. The error for a mistake in it has the line and the column.
    pub fn new(text: &str) -> Result<Self> {
        let handle = Handle::new(api()?.formula_create(text)?);
        let result_count = api()?.formula_get_info(handle.raw())?.result_count as usize;
        Ok(Self(Arc::new(Parts { handle, text: text.into(), result_count })))
    }

    /// Starts a call, which is then given its arguments and run.
    pub fn call<'a>(&self) -> Call<'a> {
        Call::of(Ok(self.clone()))
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The names that it reads before it assigns them, in the order of their first use.
    pub fn arguments(&self) -> Result<Vec<String>> {
        let count = api()?.formula_get_info(self.handle())?.argument_count;
        (0..count).map(|index| Ok(api()?.formula_get_argument(self.handle(), index)?.0)).collect()
    }

    /// How many values its last statement gives.
    pub fn result_count(&self) -> usize {
        self.0.result_count
    }

    /// The handle that C uses.
    pub fn handle(&self) -> sys::davit_formula {
        self.0.handle.raw()
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Formula").field(&self.text()).finish()
    }
}

/// Starts a call of a text. Recent texts stay compiled, so this is nearly as quick as
/// [`Formula::call`]. A mistake in the text is reported when the call runs.
///
/// ```
/// # use davit::{Current, Tensor};
/// let x = Tensor::from_slice(Current, [2], &[3.0, 4.0])?;
/// let norm: f64 = davit::evaluate("sqrt(sum(x * x))").arg("x", &x).run()?;
/// assert_eq!(norm, 5.0);
/// # Ok::<(), davit::Error>(())
/// ```
pub fn evaluate<'a>(text: &str) -> Call<'a> {
    Call::of(Formula::new(text))
}
