use crate::support::*;
use davit::{Code, Dtype, Tensor, TensorView};

#[test]
fn a_copy_never_shares_and_a_move_may() -> Outcome {
    for source in devices() {
        for target in devices() {
            let mut x = Tensor::from_slice(source, [3], &[1, 2, 3])?;
            let copy = x.to(target)?;
            x.copy_from_slice(&[4, 5, 6])?;
            assert_eq!((copy.device(), copy.to_vec()?), (target, vec![1, 2, 3]));

            let address = x.address();
            let moved = x.move_to(target)?;
            assert_eq!(moved.address() == address, source == target);
            assert_eq!((moved.device(), moved.to_vec()?), (target, vec![4, 5, 6]));
        }
    }
    Ok(())
}

#[test]
fn conversions_are_those_of_as() -> Outcome {
    let values = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.5, 300.7, 2_147_483_648.0];
    let host = TensorView::from_slice([6], &values)?;
    for device in computing_devices() {
        assert_eq!(host.cast_to::<i32>(device)?.to_vec()?, values.map(|value| value as i32));
        let mut bytes = Tensor::<u8>::zeros(device, [2, 6])?;
        bytes.convert_from(&host)?;
        assert_eq!(bytes.to_vec()?, values.map(|value| value as u8).repeat(2));
    }
    Ok(())
}

#[test]
fn axis_order_is_kept_unless_contiguity_is_asked_for() -> Outcome {
    for device in computing_devices() {
        let x = Tensor::from_slice(device, [2, 3], &[0, 1, 2, 3, 4, 5])?;
        let turned = x.view().transpose()?.try_clone()?;
        assert_eq!(turned.strides(), [1, 3]);
        assert_eq!(turned.to_contiguous()?.strides(), [2, 1]);
        let rows = turned.into_contiguous()?;
        assert_eq!((rows.strides(), rows.to_vec()?), (&[2, 1][..], vec![0, 3, 1, 4, 2, 5]));
        let address = x.address();
        assert_eq!(x.into_contiguous()?.address(), address);
    }
    Ok(())
}

#[test]
fn lengths_must_agree() -> Outcome {
    let mut x = Tensor::from_vec([3], vec![1, 2, 3])?;
    let mut values = [0; 4];
    assert_refused(x.copy_to_slice(&mut values), Code::InvalidArgument, "4, but the tensor's is 3");
    assert_refused(x.copy_from_slice(&values), Code::InvalidArgument, "4, but the tensor's is 3");
    x.copy_to_slice(&mut values[1..])?;
    assert_eq!(values, [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn a_vector_too_large_for_the_host_is_an_error() -> Outcome {
    let one = Tensor::from_vec([1], vec![1_u8])?;
    assert_refused(one.view().broadcast([1 << 60])?.to_vec(), Code::OutOfMemory, "no room");
    Ok(())
}

#[test]
fn each_result_of_a_batch_has_its_own_elements() -> Outcome {
    for device in devices() {
        let x = Tensor::from_vec([4], vec![1, 2, 3, 4])?;
        let other = Tensor::from_vec([1], vec![9])?;
        let sources = [x.view(), x.view(), x.view().slice(0, 1..3)?, other.view()];
        let mut copies = Tensor::batch_to(&sources, device)?;
        copies[0].fill_zero()?;
        copies[3].fill_zero()?;
        assert_eq!(copies[1].to_vec()?, [1, 2, 3, 4]);
        assert_eq!(copies[2].to_vec()?, [2, 3]);
        assert_eq!((x.to_vec()?, other.item()?), (vec![1, 2, 3, 4], 9));
        assert!(copies.iter().all(|copy| copy.device() == device));
    }
    Ok(())
}

#[test]
fn a_batch_narrows_only_its_floats() -> Outcome {
    let (real, whole) =
        (Tensor::from_vec([1], vec![0.1])?, Tensor::from_vec([1], vec![1_i64 << 40])?);
    for device in computing_devices() {
        let sources = [real.untyped(), whole.untyped()];
        let copies = Tensor::batch_cast_floats(sources, device, Dtype::Float32)?;
        assert_eq!(copies[0].view().typed::<f32>()?.item()?, 0.1);
        assert_eq!(copies[1].view().typed::<i64>()?.item()?, 1 << 40);
    }
    Ok(())
}

#[test]
fn a_batch_is_copied_into_tensors_that_exist() -> Outcome {
    let sources = [Tensor::from_vec([2], vec![1, 2])?, Tensor::from_vec([1], vec![3])?];
    for device in devices() {
        let (mut a, mut b) = (Tensor::<i32>::zeros(device, [2])?, Tensor::zeros(device, [1])?);
        let swapped = Tensor::batch_copy([(&mut *a, &*sources[0]), (&mut *b, &*sources[0])]);
        assert!(swapped.is_err() && a.to_vec()? == [0, 0]);
        Tensor::batch_copy([(&mut *a, &*sources[0]), (&mut *b, &*sources[1])])?;
        assert_eq!((a.to_vec()?, b.to_vec()?), (vec![1, 2], vec![3]));
    }
    Ok(())
}
