//! Prices an Asian call, which pays on a share's average price, with its standard error. It prints
//! the same on every device, and in every language. Its one argument is the count of paths.

mod digest;

use davit::{Device, Formula, Rng, Tensor};
use std::env;
use std::error::Error;

/// Written for one path. No step of a path is ever in memory.
const TEXT: &str = "
    s = float32(spot); total = float32(0)
    for step in range(steps) {
        s = s * exp(drift + vol * normal(rng))
        total = total + s
    }
    payoff = discount * maximum(total / steps - strike, 0)
    payoff, mean(payoff), std(payoff, ddof=1)";

fn main() -> Result<(), Box<dyn Error>> {
    let paths = env::args()
        .nth(1)
        .map_or(Some(1_000_000), |text| text.parse().ok());
    let paths = paths
        .filter(|&paths| paths >= 2)
        .ok_or("PATHS must be a whole number, at least 2")?;
    let device = Device::default_device()?;
    println!("device: {device} ({})", device.info()?.name);

    // One year in 64 steps, at 5% interest and 20% volatility.
    let mut rng = Rng::new(device, 42)?;
    let (payoff, price, deviation): (Tensor<f32>, f32, f32) = Formula::new(TEXT)?
        .call()
        .arg("spot", 100.0)
        .arg("strike", 100.0)
        .arg("drift", 0.000_468_75)
        .arg("vol", 0.025)
        .arg("discount", 0.951_229_424_500_714)
        .arg("steps", 64)
        .rng("rng", &mut rng)
        .shape([paths])
        .run()?;

    let error = f64::from(deviation) / (paths as f64).sqrt();
    println!("price: {price:.4} +- {error:.4}");
    println!("digest: {:016x}", digest::digest(&payoff)?);
    Ok(())
}
