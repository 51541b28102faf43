//! Buffered scalar draws, against tensor draws from a twin.

use crate::support::*;
use davit::random::{Bernoulli, Bits, Distribution, Normal, RngState, Uniform};
use davit::{Code, Element, Rng};
use std::fmt::Debug;

struct Twins {
    scalars: Rng,
    tensors: Rng,
}

impl Twins {
    fn new() -> davit::Result<Self> {
        Ok(Self { scalars: Rng::new(cpu(), 42)?, tensors: Rng::new(cpu(), 42)? })
    }

    fn agree<T: Element + Debug + PartialEq>(
        &mut self,
        distribution: impl Distribution<T> + Clone,
        count: usize,
    ) -> Outcome {
        let drawn = (0..count).map(|_| self.scalars.sample(distribution.clone()));
        let drawn = drawn.collect::<Result<Vec<T>, _>>()?;
        assert_eq!(drawn, self.tensors.tensor(distribution, [count])?.to_vec()?);
        assert_eq!(self.scalars.state()?, self.tensors.state()?);
        Ok(())
    }

    /// More kinds than the buffer has runs for.
    fn agree_on_every_kind(&mut self, count: usize) -> Outcome {
        self.agree::<u32>(Bits, count)?;
        self.agree::<u64>(Bits, count)?;
        self.agree::<i8>(Bits, count)?;
        self.agree::<f32>(Uniform::UNIT, count)?;
        self.agree::<f64>(Uniform::new(-1.0, 3.0), count)?;
        self.agree::<f32>(Normal::STANDARD, count)?;
        self.agree::<f32>(Normal::new(1.0, 2.0), count)?;
        self.agree::<f64>(Normal::STANDARD, count)?;
        self.agree::<bool>(Bernoulli::new(0.3), count)?;
        self.agree::<u8>(1..=6, count)?;
        self.agree::<i16>(-300..300, count)
    }
}

#[test]
fn long_runs_follow_the_stream() -> Outcome {
    Twins::new()?.agree_on_every_kind(3001)
}

#[test]
fn kinds_may_alternate() -> Outcome {
    let mut twins = Twins::new()?;
    (0..100).try_for_each(|round| twins.agree_on_every_kind(1 + round % 3))?;
    (0..2000).try_for_each(|_| {
        twins.agree::<f64>(Normal::STANDARD, 1)?;
        twins.agree::<f32>(Uniform::UNIT, 1)
    })
}

#[test]
fn integers_agree_where_first_tries_are_often_rejected() -> Outcome {
    let mut twins = Twins::new()?;
    twins.agree::<u32>(0..=1 << 31, 500)?;
    twins.agree::<i64>(-1..=i64::MAX, 500)?;
    twins.agree::<u64>(5..3 << 62, 500)?;
    twins.agree::<i32>(i32::MIN..=i32::MAX, 50)?;
    twins.agree::<i64>(i64::MIN..=i64::MAX, 50)?;
    twins.agree::<u64>(0..=u64::MAX, 50)?;
    (0..500).try_for_each(|high| twins.agree::<u32>(0..=high, 1))
}

#[test]
fn scalars_and_tensors_mix_on_every_device() -> Outcome {
    let expected = Rng::new(cpu(), 5)?.tensor::<f32>(Normal::STANDARD, [24])?.to_vec()?;
    for device in computing_devices() {
        let (mut rng, mut drawn) = (Rng::new(device, 5)?, Vec::<f32>::new());
        for _ in 0..6 {
            drawn.push(rng.sample(Normal::STANDARD)?);
            drawn.extend(rng.tensor::<f32>(Normal::STANDARD, [3])?.to_vec()?);
        }
        assert_eq!(drawn, expected);
    }
    Ok(())
}

#[test]
fn clones_saves_and_skips_see_the_scalars_drawn() -> Outcome {
    let words = Rng::new(cpu(), 5)?.tensor::<u32>(Bits, [16])?.to_vec()?;
    let next = |rng: &mut Rng| rng.sample::<u32>(Bits);
    for device in devices() {
        let mut rng = Rng::new(device, 5)?;
        assert_eq!(next(&mut rng)?, words[0]);
        assert_eq!(next(&mut rng.clone())?, words[1]);
        assert_eq!(next(&mut Rng::load(cpu(), &rng.save()?)?)?, words[1]);
        assert_eq!(next(&mut rng)?, words[1]);
        assert_eq!(rng.skip(8)?.position, 2);
        assert_eq!(next(&mut rng)?, words[10]);
    }
    Ok(())
}

#[test]
fn a_new_seed_or_state_forgets_what_was_drawn_ahead() -> Outcome {
    let mut twins = Twins::new()?;
    twins.agree::<u32>(Bits, 1)?;
    twins.scalars.reseed(1)?;
    twins.tensors.reseed(1)?;
    twins.agree::<u32>(Bits, 1)?;
    let state = RngState::new(1, 9, 1);
    twins.scalars.set_state(state)?;
    twins.tensors.set_state(state)?;
    twins.agree::<u32>(Bits, 1)
}

#[test]
fn the_end_of_the_stream_is_reached_and_not_passed() -> Outcome {
    let mut twins = Twins::new()?;
    twins.scalars.skip(u64::MAX - 6)?;
    twins.tensors.skip(u64::MAX - 6)?;
    twins.agree::<u64>(Bits, 2)?;
    assert_refused(twins.scalars.sample::<u64>(Bits), Code::OutOfRange, "");
    twins.agree::<u32>(Bits, 1)?;
    assert_refused(twins.scalars.sample(0..5), Code::OutOfRange, "");
    assert_eq!(twins.scalars.state()?.position, u64::MAX);
    Ok(())
}

#[test]
fn scalars_come_from_the_buffer_and_not_from_calls() -> Outcome {
    let context = davit::Context::create(cpu())?;
    let mut rng = Rng::new(&context, 1)?;
    (0..1000).try_for_each(|_| rng.sample::<f32>(Normal::STANDARD).map(drop))?;
    // From here on every call on the generator fails.
    context.close()?;
    let served = (0..).take_while(|_| rng.sample::<f32>(Normal::STANDARD).is_ok()).count();
    assert!((100..2000).contains(&served), "{served}");
    Ok(())
}
