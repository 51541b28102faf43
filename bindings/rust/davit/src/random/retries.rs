//! The bits that an integer draw reads after a rejected try, by `docs/random.md`.
//!
//! Retry `j` reads another seed's stream at the same position. No call gives those seeds, and a
//! call for each retry would cost as much as a hundred draws, so Philox is written out here.

use super::RngState;
use crate::{Result, TensorViewMut, api, sys};

/// The tries that are drawn ahead. At worst, one draw in 16 needs more.
pub(super) const TRIES_AHEAD: usize = 4;
const FIRST_LEN: usize = 8;
const GREATEST_LEN: usize = 2048;

/// For one seed and sequence.
#[derive(Default)]
pub(super) struct Retries {
    /// Those of retries 1, 2 and so on.
    seeds: Vec<u64>,
    /// For each of the first tries, `len` words from position `first` on.
    ahead: Vec<[u32; GREATEST_LEN]>,
    first: u64,
    len: usize,
}

impl Retries {
    /// What the element of `words` words at a position reads in its first tries, if they are drawn.
    #[inline(always)]
    pub fn first_tries(&self, position: u64, words: u64) -> Option<[u64; TRIES_AHEAD]> {
        let ahead = self.ahead.first_chunk::<TRIES_AHEAD>()?;
        let offset = position.wrapping_sub(self.first);
        if offset >= (self.len.min(GREATEST_LEN) as u64).saturating_sub(words - 1) {
            return None;
        }
        Some(ahead.each_ref().map(|all| joined(&all[offset as usize..][..words as usize])))
    }

    /// Draws the first tries from the state's position on, as far as the stream goes. It leaves
    /// `rng` at any position.
    pub fn refill(&mut self, rng: sys::davit_rng, state: RngState) -> Result<()> {
        // They grow only while draws use them up.
        let goes_on = state.position.wrapping_sub(self.first) < 2 * self.len as u64;
        let wanted = if goes_on { (4 * self.len).min(GREATEST_LEN) } else { FIRST_LEN };
        let len = (wanted as u64).min(u64::MAX - state.position) as usize;
        self.len = 0;
        self.ahead.resize(TRIES_AHEAD, [0; GREATEST_LEN]);
        let drawn = (0..TRIES_AHEAD).try_for_each(|retry| {
            api()?.rng_set_state(rng, &RngState { seed: self.seed(state, retry), ..state })?;
            let words = TensorViewMut::from_mut_slice([len], &mut self.ahead[retry][..len])?;
            api()?.rng_bits(rng, words.handle(), None, 0)
        });
        // Children are derived from the handle's seed.
        api()?.rng_set_state(rng, &state).and(drawn)?;
        (self.first, self.len) = (state.position, len);
        Ok(())
    }

    /// What the element of `words` words at the state's position reads in any try, from 0 up.
    pub fn bits(&mut self, state: RngState, words: u64, retry: usize) -> u64 {
        let position = state.position.next_multiple_of(words);
        let block = philox(position / 4, state.sequence, self.seed(state, retry));
        joined(&block[position as usize % 4..][..words as usize])
    }

    fn seed(&mut self, state: RngState, retry: usize) -> u64 {
        while self.seeds.len() < retry {
            let number = self.seeds.len() as u64 + 1;
            self.seeds.push(joined(&philox(number | 3 << 62, state.sequence, state.seed)[..2]));
        }
        retry.checked_sub(1).map_or(state.seed, |index| self.seeds[index])
    }
}

/// One word, or a pair with the low one first.
#[inline(always)]
fn joined(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word))
}

fn philox(low: u64, high: u64, seed: u64) -> [u32; 4] {
    let halves = |pair: u64| (pair as u32, (pair >> 32) as u32);
    let ((mut a, mut b), (mut c, mut d)) = (halves(low), halves(high));
    let (mut k, mut l) = halves(seed);
    for _ in 0..10 {
        let (p_low, p_high) = halves(0xD251_1F53 * u64::from(a));
        let (q_low, q_high) = halves(0xCD9E_8D57 * u64::from(c));
        (a, b, c, d) = (q_high ^ b ^ k, q_low, p_high ^ d ^ l, p_low);
        (k, l) = (k.wrapping_add(0x9E37_79B9), l.wrapping_add(0xBB67_AE85));
    }
    [a, b, c, d]
}
