//! What small calls cost in Rust. It prints rows as `tests/bench/harness.py` describes.

use davit::random::{
    Bernoulli, Bits, Distribution, Exponential, Gamma, Normal, Poisson, TruncatedNormal, Uniform,
};
use davit::{Device, Element, Formula, Result, Rng, Tensor};
use rand::rngs::SmallRng;
use rand::{Rng as _, SeedableRng};
use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 41;

/// The median nanoseconds of one call of each. They take turns, in rounds that are short enough
/// for most to have a core to themselves.
fn race(
    calls: u32,
    mut ours: impl FnMut(u32) -> Result<()>,
    mut theirs: impl FnMut(u32) -> Result<()>,
) -> Result<[f64; 2]> {
    #[inline(never)]
    fn time(calls: u32, work: &mut impl FnMut(u32) -> Result<()>) -> Result<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(work)?;
        Ok(start.elapsed().as_secs_f64() * 1e9 / f64::from(calls))
    }
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        times[0].push(time(calls, &mut ours)?);
        times[1].push(time(calls, &mut theirs)?);
    }
    Ok(times.map(|mut all| *all.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

fn print_row(work: &str, [ours, theirs]: [f64; 2], peer: &str, at_most: Option<f64>) {
    let target = at_most.map_or("null".to_owned(), |bound| bound.to_string());
    println!(
        r#"{{"work": "Rust {work}", "ours": {ours}, "unit": "ns", "peer": "{peer}", "theirs": {theirs}, "at_most": {target}}}"#
    );
}

fn keep<T>(value: T) {
    black_box(value);
}

/// Times the distributions that `ours` gives for each turn, beside one that never changes.
fn scalars<T: Element + PartialEq, D: Distribution<T>>(
    work: &str,
    ours: impl Fn(u32) -> D,
    (peer, theirs): (&str, D),
) -> Result<()> {
    let mut rng = Rng::new(Device::cpu()?, 1)?;
    let mut twin = rng.clone();
    for turn in 0..100 {
        let expected = twin.tensor(ours(turn), [])?.item()?;
        assert!(rng.sample(ours(turn))? == expected, "{work} leaves the stream");
    }
    let theirs = black_box(theirs);
    let times =
        race(8192, |turn| rng.sample(ours(turn)).map(keep), |_| twin.sample(&theirs).map(keep))?;
    print_row(work, times, peer, Some(3.0));
    Ok(())
}

fn varying<T: Element + PartialEq, D: Distribution<T>>(
    work: &str,
    of_turn: impl Fn(u32) -> D,
) -> Result<()> {
    scalars(work, &of_turn, ("fixed parameters", of_turn(100)))
}

fn bytes(len: usize) -> Result<()> {
    let (mut ours, mut theirs) = (Rng::new(Device::cpu()?, 1)?, SmallRng::seed_from_u64(1));
    let expected = ours.clone().tensor::<u32>(Bits, [len / 4])?.to_bytes()?;
    let (mut first, mut second) = (vec![0; len], vec![0; len]);
    ours.fill_bytes(&mut first);
    assert!(first == expected, "fill_bytes leaves the stream");
    let times = race(
        ((1 << 20) / len) as u32,
        |_| {
            ours.fill_bytes(black_box(&mut first));
            Ok(())
        },
        |_| {
            theirs.fill_bytes(black_box(&mut second));
            Ok(())
        },
    )?;
    print_row(&format!("fill_bytes of {len}"), times, "SmallRng", Some(5.0));
    Ok(())
}

fn operators() -> Result<()> {
    let x = Tensor::full(Device::cpu()?, [1000], 1.5_f32)?;
    let formula = Formula::new("k * x + x")?;
    let by_text = || formula.call().arg("k", 2).arg("x", &x).run::<Tensor<f32>>();
    let by_operators = || (2.0 * &x + &x).eval();
    assert_eq!([by_text()?.to_vec()?, by_operators()?.to_vec()?], [[4.5; 1000]; 2]);
    let times = race(200, |_| by_operators().map(keep), |_| by_text().map(keep))?;
    print_row("operators on 1,000 elements", times, "a Formula", None);
    Ok(())
}

fn main() -> Result<()> {
    davit::set_threads(Some(1))?;
    let x = |turn: u32| 1.0 + f64::from(turn) / 8192.0;
    varying::<f64, _>("normal f64, varying", |turn| Normal::new(x(turn), x(turn)))?;
    varying::<f32, _>("normal f32, varying", |turn| Normal::new(x(turn), x(turn)))?;
    varying::<f64, _>("uniform f64, varying", |turn| Uniform::new(0.0, x(turn)))?;
    varying::<bool, _>("Bernoulli, varying", |turn| Bernoulli::new(x(turn) / 2.0))?;
    varying::<f64, _>("exponential f64, varying", |turn| Exponential::new(x(turn)))?;
    varying::<f64, _>("gamma f64, varying scale", |turn| Gamma::new(2.5, x(turn)))?;
    varying::<f64, _>("gamma f64 of shape 0.5, varying scale", |turn| Gamma::new(0.5, x(turn)))?;
    varying::<f64, _>("gamma f64, varying shape", |turn| Gamma::new(x(turn), 1.0))?;
    varying::<i64, _>("Poisson, varying", |turn| Poisson::new(20.0 * x(turn)))?;
    let truncated = |turn| TruncatedNormal::new(-2.0, x(turn), 0.0, 1.0);
    varying::<f64, _>("truncated normal f64, varying", truncated)?;
    varying("range of u32, varying", |turn| 0..=turn)?;
    varying("range of u64, varying", |turn| 0..=u64::from(turn))?;
    // Half of all tries are rejected in these, which is the worst case.
    scalars("range of u32, wide", |_| 0..=black_box(1_u32 << 31), ("a narrow range", 0..=1000))?;
    scalars("range of u64, wide", |_| 0..=black_box(1_u64 << 63), ("a narrow range", 0..=1000))?;
    varying("range of u32, wide and varying", |turn| 0..=(1 << 31) + turn)?;
    varying("range of u64, wide and varying", |turn| 0..=(1 << 63) + u64::from(turn))?;
    [16, 4096, 1 << 20].into_iter().try_for_each(bytes)?;
    operators()
}
