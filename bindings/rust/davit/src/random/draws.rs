use super::buffer::{draw_on_host, words_of};
use super::distribution::{Request, Shortcut};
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
        let (request, shortcut) = (distribution.request(T::DTYPE)?, distribution.shortcut());
        match self.take_buffered(request, shortcut) {
            Some(value) => Ok(value),
            None => self.draw_and_take(request, shortcut),
        }
    }

    #[inline(always)]
    fn take_buffered<T: Element>(
        &mut self,
        request: Request,
        shortcut: Option<Shortcut<T>>,
    ) -> Option<T> {
        let position = &mut self.ahead.as_mut()?.position;
        let index = position.div_ceil(words_of::<T>());
        let value = match (shortcut, request) {
            (Some(from_bits), Request::Integers(low, high)) => {
                let bits = self.buffer.bits_of::<T>(index)?;
                from_bits(low, high, bits).or_else(|| self.buffer.get(request, index))
            }
            _ => self.buffer.get(request, index),
        }?;
        *position = (index + 1) * words_of::<T>();
        Some(value)
    }

    #[cold]
    fn draw_and_take<T: Element>(
        &mut self,
        request: Request,
        shortcut: Option<Shortcut<T>>,
    ) -> Result<T> {
        let rng = self.raw();
        if self.is_shared {
            let mut room = vec![0; size_of::<T>().div_ceil(8)];
            draw_on_host::<T>(rng, request, &mut room, 1)?;
            // SAFETY: a valid element was just written there.
            return Ok(unsafe { room.as_ptr().cast::<T>().read() });
        }
        let state = *self.ahead.insert(self.state()?);
        loop {
            if let Some(value) = self.take_buffered(request, shortcut) {
                return Ok(value);
            }
            let index = state.position.div_ceil(words_of::<T>());
            match (shortcut.is_some() && self.buffer.bits_of::<T>(index).is_none(), words_of::<T>())
            {
                (true, 1) => self.buffer.refill::<u32>(rng, state, Request::Bits)?,
                (true, _) => self.buffer.refill::<u64>(rng, state, Request::Bits)?,
                (false, _) => self.buffer.refill::<T>(rng, state, request)?,
            }
        }
    }
}
