//! Operators and methods on tensors, which write a formula's text.

mod axes;
mod methods;
mod node;
mod operators;
mod text;

pub use axes::Axes;

use crate::formula::{Operand, Scalar};
use crate::gl::Mapped;
use crate::{Result, Tensor, TensorRef, View};
use node::{Node, Step};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use text::{Written, without_place};

/// Arithmetic on tensors that has not been done yet. Operators and methods build it, as adapters do
/// an iterator, and [`eval`](Self::eval) runs all of it as one [formula](crate::formula), with no
/// temporary tensors.
///
/// ```
/// # use davit::{Axes, Current, Tensor};
/// let x = Tensor::from_slice(Current, [2, 2], &[1.0_f32, 3.0, 4.0, 8.0])?;
/// let centred = (2.0 * (&x - x.mean(Axes::keep(1)))).eval()?;
/// assert_eq!(centred.to_vec()?, [-2.0, 2.0, -4.0, 4.0]);
/// assert_eq!(centred.gt(0.0).sum(..).item()?, 2);
/// # Ok::<(), davit::Error>(())
/// ```
///
/// Operands are tensors and views, borrowed or moved in, numbers and other expressions. They
/// broadcast, and as elsewhere in Rust they must have one type, which [`cast`](Self::cast) changes.
/// A clone is cheap, and what clones share is computed once.
///
/// `f16` and `bf16` are computed in `f32`, and are not rounded between steps unless they are cast.
///
/// | Operators | For | |
/// |---|---|---|
/// | `+ - *` | Integers and floats | Integers wrap |
/// | Unary `-` | Signed integers and floats | |
/// | `/` | Floats | For integers see [`div_floor`](Self::div_floor) and [`rem_floor`](Self::rem_floor) |
/// | <code>& &#124; ^ !</code> | Integers and bools | |
/// | `<< >>` | Integers | A count past the width shifts every bit out |
/// | `+=` and the rest | The same | They run at once, and **panic** where [`TensorRef::update`] gives an error |
///
/// ```compile_fail,E0369
/// # use davit::{Current, Tensor};
/// let half = &Tensor::full(Current, [2], -3)? / 2; // Rust would truncate, and a formula not
/// # Ok::<(), davit::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "nothing is computed until it is evaluated"]
pub struct Expr<'a, T> {
    node: Arc<Node>,
    /// Nothing writes to its tensors for `'a`.
    source: PhantomData<(&'a (), T)>,
}

impl<'a, T> Expr<'a, T> {
    fn of(step: Step, inputs: Vec<Arc<Node>>) -> Self {
        Self { node: Arc::new(Node { step, inputs }), source: PhantomData }
    }

    fn leaf(step: Step) -> Self {
        Self::of(step, Vec::new())
    }

    fn infix<U>(self, operator: &'static str, other: Self) -> Expr<'a, U> {
        Expr::of(Step::Infix(operator), vec![self.node, other.node])
    }

    fn unary<U>(self, name: &'static str) -> Expr<'a, U> {
        Expr::of(Step::Function(name, String::new()), vec![self.node])
    }

    fn function<U, V, const N: usize>(
        self,
        name: &'static str,
        others: [Expr<'a, V>; N],
    ) -> Expr<'a, U> {
        let inputs = [self.node].into_iter().chain(others.map(|other| other.node));
        Expr::of(Step::Function(name, String::new()), inputs.collect())
    }
}

impl<'a, T: Scalar> Expr<'a, T> {
    /// Computes it into a new row-major tensor, on the stream of the first operand that has one.
    /// Operands that do not broadcast, or that are in different contexts, are refused.
    pub fn eval(&self) -> Result<Tensor<T>> {
        Written::of(&self.node).call(None)?.run().map_err(without_place)
    }

    /// Computes its one element, and waits for it.
    pub fn item(&self) -> Result<T> {
        self.eval()?.item()
    }

    /// Converts it, as [`TensorRef::cast`] does but in the same pass as the rest.
    pub fn cast<U: Scalar>(self) -> Expr<'a, U> {
        Expr::of(Step::Cast(U::DTYPE), vec![self.node])
    }
}

impl<T: Scalar> TensorRef<T> {
    /// The tensor as an expression, for the methods that only those have.
    pub fn expr(&self) -> Expr<'_, T> {
        self.into()
    }

    /// Computes an expression into this tensor, to whose shape it is broadcast. The work goes on
    /// this tensor's stream, or if it has none on the first operand's.
    pub fn assign<'a>(&mut self, value: impl Into<Expr<'a, T>>) -> Result<()> {
        self.update(|_| value.into())
    }

    /// The same, for an expression of this tensor's own elements, which are read as they were.
    ///
    /// The expression that the closure gets can only be built on and returned. It cannot be
    /// evaluated inside the closure: `eval` and `item` refuse it, so work out such a value first.
    ///
    /// ```
    /// # use davit::{Current, Tensor};
    /// let mut x = Tensor::from_slice(Current, [2], &[1.0, 3.0])?;
    /// x.update(|x| x.clone() / x.sum(..))?;
    /// assert_eq!(x.to_vec()?, [0.25, 0.75]);
    /// # Ok::<(), davit::Error>(())
    /// ```
    pub fn update<'a>(&mut self, change: impl FnOnce(Expr<'a, T>) -> Expr<'a, T>) -> Result<()> {
        let changed = change(Expr::leaf(Step::Target(self.handle())));
        let written = Written::of(&changed.node);
        let call = written.call(Some(self.handle()))?;
        let is_read = !written.targets.is_empty();
        let call = if is_read { call.in_out("target", self) } else { call.out(self) };
        call.run().map_err(without_place)
    }
}

impl<T: Scalar> From<T> for Expr<'_, T> {
    fn from(value: T) -> Self {
        Self::leaf(Step::Number(Operand::typed(value)))
    }
}

macro_rules! tensors {
    ($($type:ty $(, $access:ident)?;)*) => {$(
        impl<'a, T: Scalar $(, $access)?> From<&'a $type> for Expr<'a, T> {
            fn from(tensor: &'a $type) -> Self {
                Self::leaf(Step::Tensor(tensor.core().clone()))
            }
        }
    )*};
}

tensors!(TensorRef<T>; Tensor<T>; View<'_, T, A>, A; Mapped<'_, T>;);

impl<T: Scalar> From<Tensor<T>> for Expr<'_, T> {
    fn from(tensor: Tensor<T>) -> Self {
        Self::leaf(Step::Tensor(tensor.core))
    }
}

impl<'a, T: Scalar, A> From<View<'a, T, A>> for Expr<'a, T> {
    fn from(view: View<'a, T, A>) -> Self {
        Self::leaf(Step::Tensor(view.into_core()))
    }
}

/// Shows the formula and its arguments.
impl<T> fmt::Debug for Expr<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = Written::of(&self.node);
        f.debug_tuple("Expr").field(&written.text).field(&written.operands).finish()
    }
}
