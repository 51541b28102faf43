use crate::support::*;
use davit::{Code, Tensor, TensorView, TensorViewMut};
use ndarray::{Array, Array2, Axis, array, s};

fn counting() -> Array2<i32> {
    Array::from_iter(0..12).into_shape_with_order((3, 4)).unwrap()
}

#[test]
fn an_owned_array_of_any_layout_is_not_copied() -> Outcome {
    let array = counting().slice_move(s![..;-1, 1..;2]).reversed_axes();
    let (expected, address) = (array.clone().into_dyn(), array.as_ptr());
    let x = Tensor::try_from(array)?;
    assert_eq!((x.address(), x.strides()), (address.addr(), &[2, -4][..]));
    let in_place = x.as_array()?;
    assert_eq!((in_place.view(), in_place.view().as_ptr()), (expected.view(), address));
    for device in computing_devices() {
        assert_eq!(x.to(device)?.to_array()?, expected);
    }
    Ok(())
}

#[test]
fn views_of_arrays_are_copied_to_and_from_devices() -> Outcome {
    let (source, mut target) = (counting(), Array2::zeros((4, 6)));
    for device in computing_devices() {
        let x = TensorView::try_from(source.t())?.to(device)?;
        target.fill(-1);
        TensorViewMut::try_from(target.slice_mut(s![.., ..;2]))?.copy_from(&x)?;
        assert_eq!(target.slice(s![.., ..;2]), source.t());
        assert!(target.slice(s![.., 1..;2]).iter().all(|&value| value == -1));
    }
    Ok(())
}

#[test]
fn a_strided_tensor_is_written_in_place() -> Outcome {
    let mut x = Tensor::try_from(counting())?;
    x.view_mut().reverse(1)?.as_array_mut()?.view_mut().index_axis_mut(Axis(1), 0).fill(0);
    assert_eq!(x.to_array()?, array![[0, 1, 2, 0], [4, 5, 6, 0], [8, 9, 10, 0]].into_dyn());
    Ok(())
}

#[test]
fn empty_scalar_and_broadcast_arrays() -> Outcome {
    let mut empty = Tensor::try_from(Array2::<f32>::zeros((0, 3)))?;
    assert_eq!(empty.view_mut().reverse(1)?.as_array_mut()?.view_mut().len(), 0);
    assert_eq!(empty.as_array()?.view().shape(), [0, 3]);
    let scalar = Tensor::try_from(ndarray::arr0(7))?;
    assert_eq!(scalar.as_array()?.view()[[]], 7);
    assert_eq!(scalar.view().broadcast([2, 3])?.as_array()?.view().sum(), 42);
    Ok(())
}

#[test]
fn arrays_that_rust_forbids_are_refused() -> Outcome {
    let flags = Tensor::from_vec([3], vec![1_u8, 2, 0])?.into_reinterpreted::<bool>()?;
    assert_refused(flags.as_array(), Code::InvalidArgument, "the byte 2");
    assert_eq!(flags.view().step_by(0, 2)?.as_array()?.view(), array![true, false].into_dyn());

    let mut value = Box::new(1);
    let mut repeated = unsafe { Tensor::from_raw_parts(cpu(), &mut *value, [2], Some(&[0]), ()) }?;
    assert_refused(repeated.as_array_mut(), Code::Unsupported, "do not overlap");
    Ok(())
}
