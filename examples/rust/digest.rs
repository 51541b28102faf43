//! A checksum that the examples of every language print, to show that they agree.

use davit::TensorRef;

/// Takes the bytes as 32-bit words, and counts word i 2i + 1 times, modulo 2^64.
pub fn digest<T>(tensor: &TensorRef<T>) -> davit::Result<u64> {
    let bytes = tensor.to_bytes()?;
    let weighted = bytes.as_chunks().0.iter().zip((1_u64..).step_by(2));
    let terms =
        weighted.map(|(&word, weight)| weight.wrapping_mul(u32::from_le_bytes(word).into()));
    Ok(terms.fold(0, u64::wrapping_add))
}
