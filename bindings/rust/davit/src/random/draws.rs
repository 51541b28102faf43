use super::{Distribution, Permutation, Rng, RngState};
use crate::checked::Shard;
use crate::error::{all_signed, signed};
use crate::{Element, Integer, Place, Result, Tensor, TensorRef, api};

impl Rng {
    /// Draws a new row-major tensor in the generator's home.
    pub fn tensor<T: Element>(
        &mut self,
        distribution: impl Distribution<T>,
        shape: impl AsRef<[usize]>,
    ) -> Result<Tensor<T>> {
        let mut tensor = Tensor::unset(self.placement(), T::DTYPE, shape.as_ref())?;
        self.fill(distribution, &mut tensor).map(|()| tensor)
    }

    /// Fills a tensor of any device and layout, in row-major order, on the tensor's stream.
    pub fn fill<T>(
        &mut self,
        distribution: impl Distribution<T>,
        tensor: &mut TensorRef<T>,
    ) -> Result<()> {
        let draw = distribution.draw(tensor.dtype())?;
        draw.run(self.handle()?, tensor.handle(), None, tensor.stream_handle())
    }

    /// Fills a tensor with what it would hold as the block at `origin` in a draw of shape `whole`.
    /// The generator advances by the whole, so processes that share a seed stay in step.
    pub fn fill_shard<T>(
        &mut self,
        distribution: impl Distribution<T>,
        tensor: &mut TensorRef<T>,
        whole: impl AsRef<[usize]>,
        origin: impl AsRef<[usize]>,
    ) -> Result<()> {
        let shape = &all_signed("an extent", whole.as_ref())?;
        let shard = Shard { shape, origin: &all_signed("an index", origin.as_ref())? };
        let draw = distribution.draw(tensor.dtype())?;
        draw.run(self.handle()?, tensor.handle(), Some(&shard), tensor.stream_handle())
    }

    /// Sets aside what a draw of `count` elements would use, for a kernel that Davit does not
    /// launch, and gives the state at the first of them.
    pub fn reserve<T: Element>(&mut self, count: usize) -> Result<RngState> {
        api()?.rng_reserve(self.handle()?, T::DTYPE, signed("count", count)?)
    }

    /// Draws an order of 0 to `n - 1` in the generator's home. To shuffle a tensor,
    /// [`take`](TensorRef::take) by it.
    pub fn permutation<T: Integer>(&mut self, n: usize) -> Result<Tensor<T>> {
        self.tensor(Permutation::new(n as u64), [n])
    }

    /// Draws one value on the host: the one that a tensor of one element would get.
    ///
    /// Values are drawn ahead in runs, so this is nearly always a look-up. That holds too if the
    /// bounds of a range, a probability, or a mean, location, deviation or scale change with every
    /// draw. Other parameters that change, those of [`LogNormal`](super::LogNormal) and
    /// [`TruncatedNormal`](super::TruncatedNormal), and tensors, cost a call each.
    #[inline]
    pub fn sample<T: Element>(&mut self, distribution: impl Distribution<T>) -> Result<T> {
        distribution.one(self)
    }
}
