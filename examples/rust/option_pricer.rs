//! Compiles a kernel at run time, and prices an option with it. Needs a GPU and NVRTC.

use davit::kernel::{Argument, Source, arguments};
use davit::{Device, Rng, Tensor};
use std::f64::consts::SQRT_2;

const KERNEL: &str = include_str!("../kernels/option_pricer.cu");

const PATHS: usize = 1 << 24;
const SPOT: f64 = 100.0;
const STRIKE: f64 = 105.0;
const RATE: f64 = 0.05;
const VOLATILITY: f64 = 0.2;
const YEARS: f64 = 1.0;

// The C library's, as Rust's is not yet stable.
unsafe extern "C" {
    safe fn erfc(x: f64) -> f64;
}

fn black_scholes() -> f64 {
    let spread = VOLATILITY * YEARS.sqrt();
    let d1 = ((SPOT / STRIKE).ln() + RATE * YEARS) / spread + spread / 2.0;
    let d2 = d1 - spread;
    (SPOT * erfc(-d1 / SQRT_2) - STRIKE * (-RATE * YEARS).exp() * erfc(-d2 / SQRT_2)) / 2.0
}

fn main() -> davit::Result<()> {
    let gpu = Device::find("gpu")?;
    let module = Source::new(KERNEL)
        .file_name("option_pricer.cu")
        .compile(gpu)?;
    let kernel = module.kernel("price_option")?;

    let mut rng = Rng::new(gpu, 42)?;
    let mut sums = Tensor::<u64>::zeros(gpu, [2])?;
    let shape = kernel.shape_for(PATHS)?;
    let random = Argument::random::<f64>(&mut rng, PATHS)?;
    let arguments = arguments![
        &mut sums, random, PATHS, SPOT, STRIKE, RATE, VOLATILITY, YEARS
    ];
    // SAFETY: the kernel takes these types, and writes only the two sums.
    unsafe { kernel.launch(shape, arguments) }?;

    let sums = sums.to_vec()?;
    let mean = |millionths: u64| millionths as f64 / 1e6 / PATHS as f64;
    let price = mean(sums[0]);
    let variance = mean(sums[1]) - price * price;
    println!("price: {price:.6}");
    println!("standard error: {:.6}", (variance / PATHS as f64).sqrt());
    println!("Black-Scholes: {:.6}", black_scholes());
    Ok(())
}
