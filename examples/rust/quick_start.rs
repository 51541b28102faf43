//! Draws normal numbers on the best device and reads them back. Every machine prints one digest.

use davit::random::Normal;
use davit::{Device, Rng, Tensor};

fn main() -> davit::Result<()> {
    let device = Device::default_device()?;
    println!("device: {device} ({})", device.info()?.name);

    let mut rng = Rng::new(device, 42)?;
    let noise: Tensor<f32> = rng.tensor(Normal::STANDARD, [8192, 8192])?;

    // Word i counts 2i + 1 times, modulo 2^64.
    let weighted = noise.to_vec()?.into_iter().zip((1_u64..).step_by(2));
    let terms = weighted.map(|(value, weight)| weight.wrapping_mul(value.to_bits().into()));
    println!("digest: {:016x}", terms.fold(0, u64::wrapping_add));
    Ok(())
}
