//! The bits that an integer draw reads after a rejected try, by `docs/random.md`.
//!
//! They come from streams that no generator's state can name, so they cannot be drawn ahead as raw
//! bits, and a call for each would cost as much as a hundred draws.

use super::RngState;

/// For one seed and sequence.
#[derive(Default)]
pub(super) struct Retries {
    /// Those of retries 1, 2 and so on.
    seeds: Vec<u64>,
    last: Option<(i64, i64)>,
    streak: u32,
    /// Bounds that keep being rejected, for which a run of finished values is quicker.
    pub repeated: Option<(i64, i64)>,
}

impl Retries {
    /// Counts a rejection for these bounds.
    pub fn note(&mut self, bounds: (i64, i64)) {
        self.streak = if self.last == Some(bounds) { self.streak.saturating_add(1) } else { 0 };
        self.last = Some(bounds);
        if self.streak >= 16 {
            self.repeated = self.last;
        }
    }

    /// What the element of `words` words at the state's position reads in a retry, from 1 up.
    pub fn bits(&mut self, state: RngState, words: u64, retry: usize) -> u64 {
        while self.seeds.len() < retry {
            let number = self.seeds.len() as u64 + 1;
            self.seeds.push(philox(number | 3 << 62, state.sequence, state.seed) as u64);
        }
        let position = state.position.next_multiple_of(words);
        let block = philox(position / 4, state.sequence, self.seeds[retry - 1]);
        (block >> (32 * (position % 4))) as u64 & u64::MAX >> (64 - 32 * words)
    }
}

fn philox(low: u64, high: u64, seed: u64) -> u128 {
    let halves = |pair: u64| (pair as u32, (pair >> 32) as u32);
    let ((mut a, mut b), (mut c, mut d), (mut k, mut l)) =
        (halves(low), halves(high), halves(seed));
    for _ in 0..10 {
        let (p_low, p_high) = halves(0xD251_1F53 * u64::from(a));
        let (q_low, q_high) = halves(0xCD9E_8D57 * u64::from(c));
        (a, b, c, d) = (q_high ^ b ^ k, q_low, p_high ^ d ^ l, p_low);
        (k, l) = (k.wrapping_add(0x9E37_79B9), l.wrapping_add(0xBB67_AE85));
    }
    [d, c, b, a].into_iter().fold(0, |block, word| block << 32 | u128::from(word))
}
