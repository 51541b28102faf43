use super::buffer::{draw_on_host, words_of};
use super::distribution::Request;
use super::{Distribution, Rng, RngState};
use crate::checked::Shard;
use crate::error::{all_signed, signed};
use crate::{Element, Place, Result, Tensor, TensorRef, api};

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
        let request = distribution.request(tensor.dtype())?;
        request.draw(self.handle()?, tensor.handle(), None, tensor.stream_handle())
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
        let request = distribution.request(tensor.dtype())?;
        request.draw(self.handle()?, tensor.handle(), Some(&shard), tensor.stream_handle())
    }

    /// Sets aside what a draw of `count` elements would use, for a kernel that Davit does not
    /// launch, and gives the state at the first of them.
    pub fn reserve<T: Element>(&mut self, count: usize) -> Result<RngState> {
        api()?.rng_reserve(self.handle()?, T::DTYPE, signed("count", count)?)
    }

    /// Draws one value on the host: the one that a tensor of one element would get.
    ///
    /// Values are drawn ahead in runs, so this is nearly always a look-up. Parameters that change
    /// with every draw cost a call each, unless they are the bounds of integers.
    #[inline]
    pub fn sample<T: Element>(&mut self, distribution: impl Distribution<T>) -> Result<T> {
        let request = distribution.request(T::DTYPE)?;
        let Some(state) = self.ahead else { return self.first_sample(distribution) };
        let mut value = None;
        if let (Some(from_bits), Request::Integers(low, high)) = (distribution.shortcut(), request)
        {
            let bits = match words_of::<T>() {
                1 => self.peek::<u32>(state, Request::Bits)?.into(),
                _ => self.peek::<u64>(state, Request::Bits)?,
            };
            value = from_bits(low, high, bits);
        }
        let value = value.map_or_else(|| self.peek(state, request), Ok)?;
        let position = state.position.next_multiple_of(words_of::<T>()) + words_of::<T>();
        self.ahead = Some(RngState { position, ..state });
        Ok(value)
    }

    #[inline]
    fn peek<T: Element>(&mut self, state: RngState, request: Request) -> Result<T> {
        match self.buffer.get(request, state.position.div_ceil(words_of::<T>())) {
            Some(value) => Ok(value),
            None => self.buffer.refill(self.raw(), state, request),
        }
    }

    /// A scalar draw while the library has the true state.
    #[cold]
    fn first_sample<T: Element>(&mut self, distribution: impl Distribution<T>) -> Result<T> {
        if !self.is_shared {
            self.ahead = Some(self.state()?);
            return self.sample(distribution);
        }
        let mut room = vec![0; size_of::<T>().div_ceil(8)];
        draw_on_host::<T>(self.raw(), distribution.request(T::DTYPE)?, &mut room, 1)?;
        // SAFETY: a valid element was just written there.
        Ok(unsafe { room.as_ptr().cast::<T>().read() })
    }
}
