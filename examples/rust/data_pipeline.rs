//! Normalises a data set, then shuffles and batches it for two epochs. It prints the same on every
//! device, and in every language.

mod digest;

use davit::random::Bits;
use davit::{Axes, Device, Rng, Tensor, TensorRef};
use digest::digest;

const SAMPLES: usize = 2048;
const BATCH_SIZE: usize = 256;
const EPOCHS: usize = 2;

/// Gives each channel a mean of 0 and a deviation of 1, and moves the channels to axis 1.
fn normalise(images: &TensorRef<u8>) -> davit::Result<Tensor<f32>> {
    let channels_first = images.view().permute([0, 3, 1, 2])?;
    let x = channels_first.expr().cast::<f32>() / 255.0;
    let others = Axes::keep([0, 2, 3]);
    let mu = x.clone().mean(others.clone()).eval()?;
    let sigma = x.clone().std(others, 0);

    let means = mu.to_vec()?;
    println!("mean: {:.6} {:.6} {:.6}", means[0], means[1], means[2]);
    ((x - &mu) / sigma).eval()
}

fn main() -> davit::Result<()> {
    let device = Device::default_device()?;
    println!("device: {device} ({})", device.info()?.name);

    let mut rng = Rng::new(device, 7)?;
    let images: Tensor<u8> = rng.tensor(Bits, [SAMPLES, 8, 8, 3])?;
    let labels: Tensor<i32> = rng.tensor(0..10, [SAMPLES])?;
    let normalised = normalise(&images)?;

    let (mut running, mut batches) = (0_u64, 0);
    for _ in 0..EPOCHS {
        let order: Tensor<i64> = rng.permutation(SAMPLES)?;
        for first in (0..SAMPLES).step_by(BATCH_SIZE) {
            let rows = order.view().slice(0, first..first + BATCH_SIZE)?;
            let (batch, its_labels) = (normalised.take(0, &rows)?, labels.take(0, &rows)?);
            // A model would train on them here.
            for part in [digest(&batch)?, digest(&its_labels)?] {
                running = running.wrapping_mul(31).wrapping_add(part);
            }
            batches += 1;
        }
    }
    println!("batches: {batches}\ndigest: {running:016x}");
    Ok(())
}
