use crate::random::Bits;
use crate::{Device, Integer, Rng};
use rand_core::{Infallible, SeedableRng, TryRng};

#[inline]
fn bits<T: Integer>(rng: &mut Rng) -> T {
    rng.sample(Bits).unwrap_or_else(|error| panic!("cannot draw random bits: {error}"))
}

/// The words are those of [`Bits`], and bytes are those of whole words, the low byte first.
///
/// # Panics
///
/// At position 2^64, or if the generator's context has been closed.
impl TryRng for Rng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(bits(self))
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(bits(self))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(4) {
            chunk.copy_from_slice(&bits::<u32>(self).to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}

/// The generator's home is the CPU, and `seed_from_u64` gives the values of [`Rng::new`].
///
/// # Panics
///
/// If the library cannot be loaded.
impl SeedableRng for Rng {
    /// The seed and then the sequence, each with its low byte first.
    type Seed = [u8; 16];

    fn from_seed(seed: [u8; 16]) -> Self {
        let both = u128::from_le_bytes(seed);
        Device::cpu()
            .and_then(|cpu| Self::with_sequence(cpu, both as u64, (both >> 64) as u64))
            .unwrap_or_else(|error| panic!("cannot create a generator: {error}"))
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self::from_seed(u128::from(seed).to_le_bytes())
    }
}
