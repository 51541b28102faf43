use crate::support::*;
use davit::random::{Bernoulli, Bits, Integers, Normal, RngState, Uniform};
use davit::{Code, Dtype, Rng, Stream, Tensor};
use std::thread;

#[test]
fn every_device_gives_philox_its_known_answer() -> Outcome {
    for device in computing_devices() {
        let words: Tensor<u32> = Rng::new(device, 0)?.tensor(Bits, [4])?;
        assert_eq!(words.device(), device);
        assert_eq!(words.to_vec()?, [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
    }
    Ok(())
}

#[test]
fn each_distribution_gets_its_parameters() -> Outcome {
    const COUNT: usize = 10_000;
    let mean = |values: &[f64]| values.iter().sum::<f64>() / COUNT as f64;
    for device in computing_devices() {
        let mut rng = Rng::new(Stream::new(device)?, 1)?;
        let uniform = rng.tensor(Uniform::new(2.0, 3.0), [COUNT])?.to_vec()?;
        assert!(uniform.iter().all(|value| (2.0..3.0).contains(value)));
        assert!((mean(&uniform) - 2.5).abs() < 0.02);

        let normal = rng.tensor(Normal::new(10.0, 0.5), [COUNT])?.to_vec()?;
        let squares: Vec<_> = normal.iter().map(|value: &f64| (value - 10.0).powi(2)).collect();
        assert!((mean(&normal) - 10.0).abs() < 0.03 && (mean(&squares) - 0.25).abs() < 0.02);

        assert!((mean(&rng.tensor(Bernoulli::new(0.2), [COUNT])?.to_vec()?) - 0.2).abs() < 0.02);

        let ends = |values: Vec<i8>| (values.iter().min().copied(), values.into_iter().max());
        assert_eq!(ends(rng.tensor(-3..3, [COUNT])?.to_vec()?), (Some(-3), Some(2)));
        assert_eq!(ends(rng.tensor(-3..=3, [COUNT])?.to_vec()?), (Some(-3), Some(3)));
        let top: Vec<u64> = rng.tensor(u64::MAX - 1..=u64::MAX, [64])?.to_vec()?;
        assert!(top.contains(&u64::MAX) && top.iter().all(|&value| value >= u64::MAX - 1));
    }
    Ok(())
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_refused_draw_moves_nothing() -> Outcome {
    let mut rng = Rng::new(cpu(), 1)?;
    let mut bytes = Tensor::zeros_of(cpu(), Dtype::Uint8, [2])?;
    let mut longs = Tensor::zeros_of(cpu(), Dtype::Int64, [2])?;
    let up_to = |high| Integers::new(0, high);
    assert_refused(rng.tensor::<i64>(i64::MIN..i64::MIN, [1]), Code::InvalidArgument, "is empty");
    assert_refused(rng.tensor::<u64>(5..=4, [1]), Code::InvalidArgument, "5..=4 is empty");
    assert_refused(rng.sample::<i32>(5..5), Code::InvalidArgument, "5..5 is empty");
    assert_refused(rng.tensor::<i32>(5..5, [1]), Code::InvalidArgument, "5..5 is empty");
    assert_refused(rng.fill(up_to(1 << 63), &mut longs), Code::InvalidArgument, "outside int64");
    assert_refused(rng.fill(up_to(256), &mut bytes), Code::InvalidArgument, "256");
    assert_refused(rng.fill(Normal::STANDARD, &mut bytes), Code::Unsupported, "uint8");
    assert_refused(rng.sample::<f32>(Normal::new(0.0, -1.0)), Code::InvalidArgument, "deviation");
    assert_eq!(rng.state()?.position, 0);
    Ok(())
}

#[test]
fn a_shard_is_a_block_of_the_whole() -> Outcome {
    let mut whole_rng = Rng::new(cpu(), 3)?;
    let whole: Tensor<f32> = whole_rng.tensor(Normal::STANDARD, [4, 5])?;
    for device in computing_devices() {
        let mut rng = Rng::new(cpu(), 3)?;
        let mut block = Tensor::<f32>::zeros(device, [2, 2])?;
        rng.fill_shard(Normal::STANDARD, &mut block, [4, 5], [1, 3])?;
        assert_eq!(block.to_vec()?, whole.view().slice(0, 1..3)?.slice(1, 3..)?.to_vec()?);
        assert_eq!(rng.state()?, whole_rng.state()?);
    }
    Ok(())
}

#[test]
fn generators_are_made_and_moved() -> Outcome {
    let mut rng = Rng::with_sequence(cpu(), 1, 2)?;
    assert_eq!(rng.skip(5)?, RngState::new(1, 2, 0));
    assert_eq!(rng.reserve::<f64>(3)?.position, 6);
    assert_eq!(format!("{rng:?}"), "Rng(RngState { seed: 1, sequence: 2, position: 12 })");
    assert_eq!(rng.derive(7)?.state()?, Rng::with_sequence(cpu(), 1, 2)?.derive(7)?.state()?);
    assert_ne!(rng.derive(7)?.state()?, rng.derive(8)?.state()?);
    assert_ne!(Rng::from_entropy(cpu())?.state()?, Rng::from_entropy(cpu())?.state()?);
    assert_refused(Rng::load(cpu(), &rng.save()?[1..]), Code::InvalidArgument, "");
    Ok(())
}

#[test]
fn threads_that_share_the_default_generator_get_each_word_once() -> Outcome {
    let mut shared = Rng::shared(cpu())?;
    shared.reseed(9)?;
    let mut expected = shared.clone().tensor::<u32>(Bits, [400])?.to_vec()?;
    let draw = || {
        let mut rng = Rng::shared(cpu()).unwrap();
        (0..100).map(|_| rng.sample(Bits).unwrap()).collect::<Vec<u32>>()
    };
    let mut drawn = [(); 4].map(|()| thread::spawn(draw)).map(|run| run.join().unwrap()).concat();
    drawn.sort_unstable();
    expected.sort_unstable();
    assert_eq!((drawn, shared.state()?.position), (expected, 400));
    Ok(())
}
