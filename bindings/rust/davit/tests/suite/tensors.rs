use crate::support::*;
use davit::{Code, Dtype, Element, Memory, Place, Rng, Tensor, TensorView, TensorViewMut};
use std::cell::Cell;
use std::fmt::Debug;

fn round_trip<T: Element + Debug + PartialEq>(values: [T; 2], name: &str) -> Outcome {
    for device in devices() {
        let x = Tensor::from_slice(device, [2], &values)?;
        assert_eq!(x.dtype().to_string(), name);
        assert_eq!(x.byte_len(), size_of_val(&values));
        assert_eq!(x.to_vec()?, values);
    }
    for device in computing_devices() {
        assert_eq!(Tensor::full(device, [3], values[1])?.to_vec()?, [values[1]; 3]);
    }
    Ok(())
}

#[test]
fn every_element_type_keeps_its_values() -> Outcome {
    round_trip([false, true], "bool")?;
    round_trip([i8::MIN, i8::MAX], "int8")?;
    round_trip([i16::MIN, i16::MAX], "int16")?;
    round_trip([i32::MIN, i32::MAX], "int32")?;
    round_trip([i64::MIN, i64::MAX], "int64")?;
    round_trip([1, u8::MAX], "uint8")?;
    round_trip([1, u16::MAX], "uint16")?;
    round_trip([1, u32::MAX], "uint32")?;
    round_trip([1, u64::MAX], "uint64")?;
    round_trip([f32::MIN, 0.1], "float32")?;
    round_trip([f64::MIN, 0.1], "float64")
}

#[cfg(feature = "half")]
#[test]
fn half_floats_round_as_that_crate_does() -> Outcome {
    use half::{bf16, f16};
    round_trip([f16::MIN, f16::PI], "float16")?;
    round_trip([bf16::MIN, bf16::PI], "bfloat16")?;
    let values = [0.1, -1e-7, 65519.0, 1e30];
    for device in computing_devices() {
        let x = Tensor::from_slice(device, [4], &values)?;
        assert_eq!(x.cast::<f16>()?.to_vec()?, values.map(f16::from_f32));
        assert_eq!(x.cast::<bf16>()?.to_vec()?, values.map(bf16::from_f32));
    }
    Ok(())
}

#[cfg(feature = "num-complex")]
#[test]
fn complex_numbers_are_named_by_their_whole_size() -> Outcome {
    use num_complex::Complex;
    round_trip([Complex::new(1_f32, 2.0), Complex::i()], "complex64")?;
    round_trip([Complex::new(1_f64, 2.0), Complex::i()], "complex128")
}

#[test]
fn a_tensor_describes_itself() -> Outcome {
    for device in devices() {
        let x = Tensor::<i16>::zeros(device, [2, 3])?;
        assert_eq!((x.shape(), x.strides()), (&[2, 3][..], &[3, 1][..]));
        assert_eq!((x.rank(), x.len(), x.byte_len(), x.device()), (2, 6, 12, device));
        assert!(x.is_contiguous() && !x.is_read_only());
        assert_eq!(davit::locate(x.address() as *const u8)?, (device, x.memory()));
        assert_eq!(x.to_vec()?, [0; 6]);
    }
    assert_eq!(
        format!("{:?}", Tensor::<f32>::zeros(cpu(), [2])?),
        "Tensor { dtype: float32, shape: [2], strides: [1], device: cpu, memory: Host }"
    );
    Ok(())
}

#[test]
fn scalars_and_empty_tensors() -> Outcome {
    for device in devices() {
        assert_eq!(Tensor::from_slice(device, [], &[7.5])?.item()?, 7.5);
        let empty = Tensor::<f32>::from_slice(device, [2, 0, 3], &[])?;
        assert!(empty.is_empty() && empty.to(cpu())?.as_slice()?.is_empty());
        assert_refused(empty.item(), Code::InvalidArgument, "needs one element");
    }
    assert_eq!(Tensor::<u8>::from_vec([0], vec![])?.to_vec()?, []);
    Ok(())
}

#[test]
fn impossible_shapes_are_refused() {
    let zeros = |shape: &[usize]| Tensor::<f32>::zeros(cpu(), shape);
    assert_refused(zeros(&[0, usize::MAX]), Code::Limit, "an extent is 18446744073709551615");
    assert_refused(zeros(&[1 << 40, 1 << 40]), Code::Limit, "");
    assert_refused(zeros(&[1; 65]), Code::Limit, "65");
    assert_refused(zeros(&[1 << 58]), Code::OutOfMemory, "");
    let text = "the shape is [2, 3], but there are 5 elements";
    assert_refused(Tensor::from_vec([2, 3], vec![0; 5]), Code::InvalidArgument, text);
    let wrapping = [1 << 63, 2];
    assert_refused(TensorView::<u8>::from_slice(wrapping, &[]), Code::InvalidArgument, "shape");
}

#[test]
fn a_shape_is_used_as_it_was_checked() -> Outcome {
    struct Growing(Cell<usize>);
    impl AsRef<[usize]> for Growing {
        fn as_ref(&self) -> &[usize] {
            if self.0.replace(1) == 0 { &[2] } else { &[2000] }
        }
    }
    let growing = || Growing(Cell::new(0));
    assert_eq!(Tensor::from_vec(growing(), vec![1, 2])?.len(), 2);
    assert_eq!(TensorView::from_slice(growing(), &[1, 2])?.len(), 2);
    assert_eq!(TensorViewMut::from_mut_slice(growing(), &mut [1, 2])?.len(), 2);
    Ok(())
}

#[test]
fn rust_memory_becomes_a_tensor_with_no_copy() -> Outcome {
    let mut values = vec![1, 2, 3, 4];
    let address = values.as_ptr().addr();
    let shared = TensorView::from_slice([2, 2], &values)?;
    assert!(shared.address() == address && shared.is_read_only());
    drop(shared);
    TensorViewMut::from_mut_slice([2, 2], &mut values)?.index(1, 0)?.fill(9)?;
    assert_eq!(values, [9, 2, 9, 4]);
    assert_eq!(Tensor::from_vec([4], values)?.address(), address);
    Ok(())
}

#[test]
fn pinned_and_managed_memory() -> Outcome {
    let gpu = any_gpu!();
    for (place, memory) in [(gpu.pinned(), Memory::Pinned), (gpu.managed(), Memory::Managed)] {
        let x = Tensor::from_slice(place, [2], &[1, 2])?;
        assert_eq!((x.memory(), x.device(), &*x.as_slice()?), (memory, gpu, &[1, 2][..]));
        assert_eq!(x.try_clone()?.memory(), memory);
        assert_eq!(Rng::new(place, 1)?.clone().tensor(0..9, [2])?.memory(), memory);
        assert_eq!(x.to(gpu)?.memory(), Memory::Device);
    }
    Ok(())
}

#[test]
fn pinned_and_managed_memory_on_the_cpu_are_host_memory() -> Outcome {
    for place in [cpu().pinned(), cpu().managed()] {
        let x = Tensor::from_slice(place, [2], &[1, 2])?;
        assert_eq!((x.memory(), &*x.as_slice()?), (Memory::Host, &[1, 2][..]));
    }
    Ok(())
}

#[test]
fn types_may_be_left_to_run_time() -> Outcome {
    let mut x = Tensor::zeros_of(cpu(), Dtype::Int16, [2])?;
    x.fill_converted(258.9)?;
    assert_eq!(x.to_bytes()?, [2, 1, 2, 1]);
    let doubles = x.cast_as(cpu(), Dtype::Float64)?;
    assert_refused(x.copy_from(&doubles), Code::InvalidArgument, "holds float64, but int16");

    let refused = x.into_typed::<f32>().unwrap_err();
    assert_eq!(refused.to_string(), "the tensor holds int16, but float32 is needed");
    assert_eq!(refused.value.into_typed::<i16>()?.to_vec()?, [258, 258]);
    Ok(())
}

#[test]
fn a_program_may_add_an_element_type() -> Outcome {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Float8(u8);
    unsafe impl Element for Float8 {
        const DTYPE: Dtype = Dtype::from_dlpack(12, 8, 1);
    }
    assert_eq!(Float8::DTYPE, Dtype::Float8E5m2);
    let narrow = Tensor::from_vec([2], vec![1.0_f32, -2.9])?.cast::<Float8>()?;
    assert_eq!(narrow.to_vec()?, [Float8(0x3c), Float8(0xc2)]);
    assert_eq!(narrow.cast::<f64>()?.to_vec()?, [1.0, -3.0]);
    round_trip([Float8(1), Float8(0x3c)], "float8_e5m2")
}

#[test]
fn display_shows_the_values() -> Outcome {
    for device in devices() {
        let x = Tensor::from_slice(device, [2, 2], &[0.1_f32, -0.0, f32::NAN, 1e30])?;
        assert_eq!(x.to_string(), "[[0.1, -0.0], [NaN, 1e30]]");
        assert_eq!(format!("{:.2}", x.view().index(0, 0)?.index(0, 0)?), "0.10");
        assert_eq!(Tensor::<u8>::zeros(device, [5, 0])?.to_string(), "[]");
        let long = Tensor::from_slice(device, [2, 501], &Vec::from_iter(0..1002))?;
        let ends = "[[0, 1, 2, ..., 498, 499, 500], [501, 502, 503, ..., 999, 1000, 1001]]";
        assert_eq!(long.to_string(), ends);
    }
    let context = davit::Context::create(cpu())?;
    let lost = Tensor::<u8>::zeros(&context, [2])?;
    context.close()?;
    assert_eq!(lost.to_string(), format!("<{}>", lost.to_vec().unwrap_err()));
    Ok(())
}

#[test]
fn a_wrong_length_is_explained() -> Outcome {
    let (mut x, code) = (Tensor::<u8>::zeros(cpu(), [2, 3])?, Code::InvalidArgument);
    assert_refused(x.item(), code, "item needs one element, but the tensor has shape [2, 3]");
    assert_refused(x.copy_from_slice(&[1]), code, "slice's length is 1, but the tensor's is 6");
    Ok(())
}
