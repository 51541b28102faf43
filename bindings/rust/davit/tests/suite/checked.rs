//! The generated wrappers, used directly.

use crate::support::*;
use davit::checked::{Api, RngState, Shard, Sparse, SparseFormat};
use davit::{Code, Dtype, Memory, Tensor, sys};
use std::ptr::null_mut;

fn api() -> Api {
    unsafe { Api::load() }.unwrap()
}

#[test]
fn slices_go_in_and_outputs_come_back() -> Outcome {
    let (api, cpu) = (api(), cpu().handle());
    let tensor = api.tensor_create(cpu, Memory::Default, Dtype::Uint8, &[2, 3], 0)?;
    api.tensor_write(tensor, b"abcdef", 0)?;
    let turned = api.tensor_permute(tensor, &[1, 0])?;
    let mut bytes = [0; 6];
    api.tensor_read(turned, &mut bytes, 0)?;
    assert_eq!(&bytes, b"adbecf");
    assert_eq!(api.tensor_get_info(turned)?.strides[..2], [1, 3]);
    api.release(turned)?;
    api.release(tensor)?;
    assert_refused(api.release(tensor), Code::InvalidHandle, "");
    Ok(())
}

#[test]
fn arrays_that_share_a_count_must_agree() -> Outcome {
    let x = Tensor::<u32>::zeros(cpu(), [2, 3])?;
    let view = api().tensor_view(x.handle(), &[2, 3], Some(&[1]), 0, 0);
    assert_refused(view, Code::InvalidArgument, "shape has 2 elements, but strides has 1");

    let shard = Shard::default().with_shape(&[4, 3]).with_origin(&[0]);
    let draw = api().rng_bits(0, x.handle(), Some(&shard), 0);
    assert_refused(draw, Code::InvalidArgument, "shape has 2 elements, but origin has 1");
    Ok(())
}

#[test]
fn structs_are_built_from_their_defaults() -> Outcome {
    assert_eq!(RngState::default().with_seed(7).with_position(2), RngState::new(7, 0, 2));

    let (rows, values) = (Tensor::from_vec([1], vec![3])?, Tensor::from_vec([1], vec![0.5])?);
    let vector = Sparse::default().with_format(SparseFormat::Vector).with_row_count(4);
    let vector = vector.with_column_count(1).with_rows(rows.handle()).with_values(values.handle());
    assert_eq!(api().sparse_get_info(&vector)?.entry_count, 1);
    Ok(())
}

#[test]
fn text_with_a_zero_byte_is_refused_by_name() {
    assert_refused(api().device_find("cpu\0:1"), Code::InvalidArgument, "text has a zero byte");
    let compiled = api().module_compile(0, "", None, &["-O3", "-D\0"], &[]);
    assert_refused(compiled, Code::InvalidArgument, "options[1] has a zero byte at position 2");
}

#[test]
fn unknown_values_of_an_enumeration_survive() {
    assert_eq!(Code::from_raw(1000).to_raw(), 1000);
    assert_eq!(Code::from_raw(sys::DAVIT_ERROR_READ_ONLY), Code::ReadOnly);
}

#[test]
fn no_paragraph_of_the_reference_ends_inside_a_sentence() {
    let types = include_str!("../../src/checked/generated_types.rs");
    let functions = include_str!("../../src/checked/generated_functions.rs");
    let lines: Vec<_> = types.lines().chain(functions.lines()).map(str::trim).collect();
    for last in lines.windows(2).filter(|pair| pair[1] == "///").map(|pair| pair[0]) {
        assert!(last.ends_with(['.', ':']) || last.starts_with("/// #"), "{last}");
    }
}

#[test]
fn the_raw_functions_are_callable() {
    sys::load().unwrap();
    unsafe {
        let error = sys::davit_threads_get(null_mut());
        assert_eq!(sys::davit_error_code(error), sys::DAVIT_ERROR_INVALID_ARGUMENT);
        sys::davit_error_free(error);
    }
}
