use crate::support::*;
use davit::random::{Bits, RngState};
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
