use crate::support::*;
use davit::Tensor;
use davit::random::{Bits, Categorical, Dirichlet, Gamma, Permutation, Poisson, RngState, Sobol};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};

#[test]
fn words_and_bytes_are_the_streams() {
    let mut rng = davit::Rng::seed_from_u64(0);
    assert_eq!(rng.next_u32(), 0x6627e8d5);
    assert_eq!(rng.next_u64(), 0x9b00dbd8_bc57ac4c, "64 bits start at an even position");

    let (mut rng, mut bytes) = (davit::Rng::seed_from_u64(0), [0; 6]);
    rng.fill_bytes(&mut bytes);
    assert_eq!(bytes, [0xd5, 0xe8, 0x27, 0x66, 0x8d, 0xc5]);
    assert_eq!(rng.next_u32(), 0xbc57ac4c);
}

#[test]
fn a_seed_holds_the_sequence_too() -> Outcome {
    let rng = davit::Rng::from_seed((7 | 3_u128 << 64).to_le_bytes());
    assert_eq!(rng.state()?, RngState::new(7, 3, 0));
    Ok(())
}

#[test]
fn rand_draws_from_it_and_tensors_go_on_from_there() -> Outcome {
    let mut rng = davit::Rng::new(cpu(), 1)?;
    let mut cards = Vec::from_iter(0..52);
    cards.shuffle(&mut rng);
    assert!(!cards.is_sorted() && (1.0..2.0).contains(&rng.random_range(1.0..2.0)));

    let position = rng.state()?.position as usize;
    let words = davit::Rng::new(cpu(), 1)?.tensor::<u32>(Bits, [position + 1])?.to_vec()?;
    assert!(position > 0);
    assert_eq!(rng.tensor::<u32>(Bits, [])?.item()?, words[position]);
    Ok(())
}

#[test]
fn bytes_of_any_length_take_whole_words() -> Outcome {
    let mut rng = davit::Rng::new(cpu(), 3)?;
    for len in [0, 1, 7, 16, 4097, 40_002, 3, 3] {
        let mut twin = rng.clone();
        let expected = twin.tensor::<u32>(Bits, [usize::div_ceil(len, 4)])?.to_bytes()?;
        let mut bytes = vec![0; len];
        rng.fill_bytes(&mut bytes);
        assert!(bytes == expected[..len] && rng.state()? == twin.state()?, "{len}");
    }
    Ok(())
}

#[test]
fn the_default_generator_gives_bytes_too() -> Outcome {
    alone(&[], || {
        let (mut rng, mut bytes) = (davit::Rng::shared(cpu())?, vec![0; 20_000]);
        let mut twin = rng.clone();
        rng.fill_bytes(&mut bytes);
        assert!(bytes == twin.tensor::<u32>(Bits, [5000])?.to_bytes()?);
        assert_eq!(davit::Rng::shared(cpu())?.state()?, twin.state()?);
        Ok(())
    })
}

#[test]
fn as_rand_reaches_the_methods_that_ours_hide() -> Outcome {
    let mut rng = davit::Rng::new(cpu(), 1)?;
    let mut words = [0_u32; 5];
    let expected = rng.clone().tensor::<u32>(Bits, [5])?.to_vec()?;
    rng.as_rand().fill(&mut words);
    assert_eq!(words, *expected);

    let normals = rng.as_rand().sample_iter::<f64, _>(rand_distr::StandardNormal).take(4000);
    assert!((normals.map(|z| z * z).sum::<f64>() / 4000.0 - 1.0).abs() < 0.1);
    Ok(())
}

#[test]
fn any_generator_draws_from_our_distributions() -> Outcome {
    let mut rng = SmallRng::seed_from_u64(1);
    let gammas = (&mut rng).sample_iter::<f64, _>(Gamma::new(2.0, 3.0)).take(2000);
    assert!((gammas.sum::<f64>() / 2000.0 - 6.0).abs() < 0.4);

    let mut twin = rng.clone();
    let mut seeded = davit::Rng::with_sequence(cpu(), twin.next_u64(), twin.next_u64())?;
    assert_eq!(rng.sample::<i64, _>(Poisson::new(1e9)), seeded.sample::<i64>(Poisson::new(1e9))?);

    let mut order: Vec<u8> = rng.sample(Permutation::new(50));
    assert!(!order.is_sorted());
    order.sort_unstable();
    assert_eq!(order, Vec::from_iter(0..50));

    let weights = Tensor::from_vec([3], vec![0.0, 2.0, 0.0])?;
    assert_eq!(rng.sample::<u8, _>(Categorical::new(&weights)), 1);
    assert_eq!(rng.sample::<Vec<f64>, _>(Dirichlet::new(&weights)), [0.0, 1.0, 0.0]);
    let points: [[f32; 2]; 3] = rng.sample(Sobol::PLAIN);
    assert_eq!(points, [[0.0, 0.0], [0.5, 0.5], [0.75, 0.25]]);
    Ok(())
}
