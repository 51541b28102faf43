//! Buffered scalar draws, against tensor draws from a twin.

use crate::support::*;
use davit::random::*;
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

    fn agree<T: Element + Debug>(
        &mut self,
        distribution: impl Distribution<T> + Clone,
        count: usize,
    ) -> Outcome {
        let drawn = (0..count).map(|_| self.scalars.sample(distribution.clone()));
        let drawn = drawn.collect::<Result<Vec<T>, _>>()?;
        let expected = self.tensors.tensor(distribution, [count])?.to_vec()?;
        // As text, which tells the two zeros apart.
        assert_eq!(format!("{drawn:?}"), format!("{expected:?}"));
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
fn wide_ranges_that_change_agree_through_their_retries() -> Outcome {
    let mut twins = Twins::new()?;
    for round in 0..600 {
        twins.agree::<u32>(0..=(1 << 31) + round, 1)?;
        twins.agree::<i64>(-1 - i64::from(round)..=i64::MAX, 1)?;
        if round == 300 {
            let state = RngState::new(u64::MAX - 5, 1 << 40, (1 << 50) + 1);
            twins.scalars.set_state(state)?;
            twins.tensors.set_state(state)?;
        }
    }
    // Rejections in these are too rare for tries to be drawn ahead.
    twins.agree::<u32>(0..3 << 25, 2000)?;
    twins.agree::<u64>(0..3 << 57, 2000)?;
    assert_eq!(twins.scalars.derive(1)?.state()?, twins.tensors.derive(1)?.state()?);

    let near_the_end = RngState::new(1, 2, u64::MAX - 13);
    twins.scalars.set_state(near_the_end)?;
    twins.tensors.set_state(near_the_end)?;
    twins.agree::<u32>(0..=1 << 31, 1)?;
    twins.agree::<u64>(0..=1 << 63, 5)?;
    assert_refused(twins.scalars.sample(0..=1_u64 << 63), Code::OutOfRange, "");
    Ok(())
}

#[test]
fn parameters_may_change_with_every_draw() -> Outcome {
    fn agree<T: davit::Float + Debug>(twins: &mut Twins, a: f64, b: f64) -> Outcome {
        twins.agree::<T>(Normal::new(a, b), 1)?;
        twins.agree::<T>(Exponential::new(b), 1)?;
        twins.agree::<T>(Gamma::new(0.4, b), 1)?;
        twins.agree::<T>(Gamma::new(2.5, b), 1)?;
        twins.agree::<T>(Cauchy::new(a, b), 1)?;
        twins.agree::<T>(Laplace::new(a, b), 1)?;
        twins.agree::<T>(Gumbel::new(a, b), 1)?;
        twins.agree::<T>(Logistic::new(a, b), 1)
    }
    let mut twins = Twins::new()?;
    let edges = [(0.0, 0.0), (-0.0, 0.0), (-0.0, -0.0), (0.1, 1.0), (0.0, 1e-44), (1e38, 3e38)];
    let usual = (1..100).map(|i| (f64::from(i).sin() * 10.0, f64::from(i) / 7.0));
    for (a, b) in edges.repeat(8).into_iter().chain(usual) {
        agree::<f32>(&mut twins, a, b)?;
        agree::<f64>(&mut twins, a, b)?;
    }
    for i in 0..400 {
        let (low, p) = (f64::from(i - 200) / 7.0, f64::from(i) / 399.0);
        // The narrow ones hold a few values, so that many need clamping.
        twins.agree::<f32>(Uniform::new(low, low + 3.3), 1)?;
        twins.agree::<f32>(Uniform::new(low, low + 7e-6), 1)?;
        twins.agree::<f64>(Uniform::new(low, low + 3.3), 1)?;
        twins.agree::<f64>(Uniform::new(low, low + 1e-14), 1)?;
        twins.agree::<bool>(Bernoulli::new(p), 1)?;
        twins.agree::<f64>(Bernoulli::new(p), 1)?;
        twins.agree::<i8>(Bernoulli::new(p), 1)?;
    }
    Ok(())
}

/// Both sides of each border in `docs/random.md`, with scales that are not powers of two.
#[test]
fn every_region_of_every_real_distribution_agrees() -> Outcome {
    fn agree<T: davit::Float + Debug>(twins: &mut Twins, least: f64, most: f64) -> Outcome {
        const COUNT: usize = 24;
        let shapes = [1e-3, 0.05, 0.5, 1.0 - 1e-7, 1.0 - 1e-12, 1.0, 1.0 + 1e-7, 2.5, 1e3, 1e7];
        for scale in [0.0, least, 1.0 / 3.0, 1.0, 3.0, 1234.567, most] {
            twins.agree::<T>(Exponential::new(scale), COUNT)?;
            for shape in [0.0].into_iter().chain(shapes) {
                twins.agree::<T>(Gamma::new(shape, scale), COUNT)?;
            }
            for location in [0.0, -0.1, 1e4 / 7.0] {
                twins.agree::<T>(Normal::new(location, scale), COUNT)?;
                twins.agree::<T>(LogNormal::new(location, scale), COUNT)?;
                twins.agree::<T>(Cauchy::new(location, scale), COUNT)?;
                twins.agree::<T>(Laplace::new(location, scale), COUNT)?;
                twins.agree::<T>(Gumbel::new(location, scale), COUNT)?;
                twins.agree::<T>(Logistic::new(location, scale), COUNT)?;
            }
        }
        for shape in shapes {
            twins.agree::<T>(ChiSquared::new(2.0 * shape), COUNT)?;
            twins.agree::<T>(StudentT::new(2.0 * shape), COUNT)?;
            twins.agree::<T>(Weibull::new(shape), COUNT)?;
            twins.agree::<T>(Beta::new(shape, 0.3), COUNT)?;
            twins.agree::<T>(Beta::new(3.3, shape), COUNT)?;
        }
        let far = f64::INFINITY;
        for (low, high) in [(-9.0, far), (0.0, 0.7), (2.0, 2.3), (2.0, far), (-far, -7.0)] {
            twins.agree::<T>(TruncatedNormal::new(low, high, 0.1, 1.3), COUNT)?;
        }
        [(0.0, most), (0.0, least), (-0.1, 1.0 / 3.0)]
            .into_iter()
            .try_for_each(|(low, high)| twins.agree::<T>(Uniform::new(low, high), COUNT))
    }
    let mut twins = Twins::new()?;
    #[cfg(feature = "half")]
    agree::<half::f16>(&mut twins, 3e-7, 6e4)?;
    agree::<f32>(&mut twins, 3e-42, 3e38)?;
    agree::<f64>(&mut twins, 3e-320, 1.7e308)
}

#[test]
fn the_far_tails_agree() -> Outcome {
    // One value in 2^15 is drawn again with more bits.
    let (mut twins, count) = (Twins::new()?, 1 << 17);
    twins.agree::<f32>(Exponential::new(0.3), count)?;
    twins.agree::<f32>(Cauchy::new(0.1, 0.3), count)?;
    twins.agree::<f32>(Laplace::new(0.1, 0.3), count)?;
    twins.agree::<f32>(Gumbel::new(0.1, 0.3), count)?;
    twins.agree::<f32>(Logistic::new(0.1, 0.3), count)
}

#[test]
fn every_region_of_every_count_agrees() -> Outcome {
    let mut twins = Twins::new()?;
    for mean in [0.0, 0.3, 9.9, 10.0, 65_535.5, 65_536.0, 3e15] {
        twins.agree::<i64>(Poisson::new(mean), 24)?;
        for p in [0.4, 0.6] {
            twins.agree::<i64>(Binomial::new((mean / 0.4) as u64, p), 24)?;
        }
    }
    [1.0, 0.7, 0.3, 0.004, 0.003, 1e-12]
        .into_iter()
        .try_for_each(|p| twins.agree::<i64>(Geometric::new(p), 24))
}

#[test]
fn a_range_of_floats_is_uniform() -> Outcome {
    let mut twins = Twins::new()?;
    let expected = twins.tensors.clone().tensor::<f32>(Uniform::new(-1.5, 3.0), [9])?.to_vec()?;
    assert_eq!(twins.tensors.clone().tensor::<f32>(-1.5..3.0, [9])?.to_vec()?, expected);
    twins.agree::<f32>(-1.5..3.0, 9)?;
    twins.agree::<f64>(0.1..0.7, 9)?;
    assert_refused(twins.scalars.sample(1.0..1.0), Code::InvalidArgument, "high");
    Ok(())
}

#[test]
fn a_probability_is_rounded_down_as_for_tensors() -> Outcome {
    let word = f64::from(Twins::new()?.tensors.sample::<u32>(Bits)?);
    for above in [0.0, 0.5, 1.0] {
        Twins::new()?.agree::<bool>(Bernoulli::new((word + above) / 2_f64.powi(32)), 1)?;
    }
    Ok(())
}

#[test]
fn bad_parameters_are_refused_though_values_are_ready() -> Outcome {
    let mut twins = Twins::new()?;
    twins.agree::<f32>(Normal::STANDARD, 1)?;
    twins.agree::<f32>(Uniform::UNIT, 1)?;
    twins.agree::<f32>(Exponential::new(1.0), 1)?;
    let (rng, code) = (&mut twins.scalars, Code::InvalidArgument);
    for bad in [-1e-60, f64::NAN, f64::INFINITY, 1e39] {
        assert_refused(rng.sample::<f32>(Normal::new(0.0, bad)), code, "deviation");
        assert_refused(rng.sample::<f32>(Uniform::new(0.0, bad)), code, "high");
        assert_refused(rng.sample::<f32>(Exponential::new(bad)), code, "scale");
        assert_refused(rng.sample::<bool>(Bernoulli::new(bad)), code, "probability");
    }
    assert_refused(rng.sample::<f32>(Normal::new(1e39, 1.0)), code, "mean");
    assert_refused(rng.sample::<f32>(Uniform::new(-3e38, 3e38)), code, "width");
    twins.agree::<u32>(Bits, 1)
}

#[test]
fn other_distributions_follow_the_stream() -> Outcome {
    let mut twins = Twins::new()?;
    for count in [1, 2, 300] {
        twins.agree::<f64>(Beta::new(0.5, 2.0), count)?;
        twins.agree::<f32>(TruncatedNormal::new(1.0, 2.0, 0.0, 1.0), count)?;
        twins.agree::<i64>(Poisson::new(40.0), count)?;
        twins.agree::<u8>(Binomial::new(100, 0.3), count)?;
        twins.agree::<f32>(Named::new("weibull").arg("a", 2), count)?;
    }
    Ok(())
}

#[test]
fn a_count_that_does_not_fit_fails_only_its_own_draw() -> Outcome {
    let (mut rng, often_too_many) = (Rng::new(cpu(), 42)?, Poisson::new(245.0));
    let counts = rng.clone().tensor::<u32>(often_too_many, [60])?.to_vec()?;
    assert!(counts.iter().any(|&count| count > 255));
    for count in counts {
        let drawn = rng.sample::<u8>(often_too_many);
        assert_eq!(drawn.as_ref().ok(), u8::try_from(count).ok().as_ref());
        rng.skip(drawn.is_err().into())?;
    }
    Ok(())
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
