use crate::support::*;
use davit::{Code, Device, Tensor};
use std::thread;

fn counting(device: Device) -> davit::Result<Tensor<i32>> {
    Tensor::from_slice(device, [3, 4], &Vec::from_iter(0..12))
}

#[test]
fn views_narrow_and_rearrange() -> Outcome {
    for device in computing_devices() {
        let x = counting(device)?;
        assert_eq!(x.view().slice(0, 1..)?.slice(1, ..=1)?.to_vec()?, [4, 5, 8, 9]);
        assert_eq!(x.view().index(0, 2)?.reverse(0)?.step_by(0, 2)?.to_vec()?, [11, 9]);
        assert_eq!(x.view().transpose()?.index(0, 1)?.to_vec()?, [1, 5, 9]);
        assert_eq!(x.view().reshape([2, 3, 2])?.permute([2, 0, 1])?.strides(), [1, 6, 2]);
        assert_eq!(x.view().flatten()?.slice(0, 3..5)?.broadcast([2, 2])?.to_vec()?, [3, 4, 3, 4]);
        assert_eq!(x.view().slice(0, 3..)?.shape(), [0, 4]);
        assert_eq!(unsafe { x.view().with_strides([3], [5], 1) }?.to_vec()?, [1, 6, 11]);
        let bytes = x.view().index(0, 0)?.reinterpret::<u8>()?;
        assert_eq!(bytes.to_vec()?[..8], [0, 0, 0, 0, 1, 0, 0, 0]);
    }
    Ok(())
}

#[test]
fn writing_a_view_leaves_the_rest() -> Outcome {
    for device in computing_devices() {
        let mut x = counting(device)?;
        x.view_mut().step_by(1, 3)?.slice(0, ..2)?.copy_from_slice(&[-1, -2, -3, -4])?;
        assert_eq!(x.to_vec()?, [-1, 1, 2, -2, -3, 5, 6, -4, 8, 9, 10, 11]);
    }
    Ok(())
}

#[test]
fn what_is_out_of_bounds_is_refused() -> Outcome {
    let x = counting(cpu())?;
    assert_refused(x.view().slice(1, 2..5), Code::OutOfRange, "2..5, but axis 1 is 0..4");
    assert_refused(x.view().slice(1, ..=usize::MAX), Code::OutOfRange, "axis 1");
    assert_refused(x.view().slice(2, ..), Code::OutOfRange, "has 2 axes");
    assert_refused(x.view().index(0, 3), Code::OutOfRange, "3");
    // As signed numbers these would count from the end.
    assert_refused(x.view().index(0, usize::MAX), Code::Limit, "index");
    assert_refused(x.view().reverse(u32::MAX as usize), Code::Limit, "axis");
    assert_refused(x.view().reshape([usize::MAX]), Code::Limit, "extent");
    assert_refused(x.view().step_by(0, 0), Code::InvalidArgument, "step");
    assert_refused(x.view().transpose()?.flatten(), Code::Unsupported, "copy");
    assert_refused(x.view().typed::<u32>(), Code::InvalidArgument, "int32");
    Ok(())
}

#[test]
fn an_owner_is_rearranged_in_place_or_left_alone() -> Outcome {
    let mut x = counting(cpu())?;
    let address = x.address();
    assert_refused(x.set_shape([5]), Code::InvalidArgument, "");
    x.set_shape([2, 6])?;
    x.permute_axes([1, 0])?;
    let mut x = x.into_reinterpreted::<i64>().unwrap_err().value;
    x.permute_axes([1, 0])?;
    let wide = x.into_reinterpreted::<i64>()?;
    assert_eq!((wide.shape(), wide.address()), (&[2, 3][..], address));
    Ok(())
}

#[test]
fn threads_write_the_parts_of_a_split() -> Outcome {
    for device in computing_devices() {
        let mut x = counting(device)?;
        let (mut left, mut right) = x.view_mut().split_at(1, 1)?;
        thread::scope(|scope| {
            scope.spawn(move || left.fill(1).unwrap());
            scope.spawn(move || right.fill(2).unwrap());
        });
        assert_eq!(x.to_vec()?, [1, 2, 2, 2].repeat(3));
    }
    Ok(())
}

#[test]
fn a_split_that_would_alias_is_refused() -> Outcome {
    let mut values = vec![0_u8; 3];
    let first = values.as_mut_ptr();
    let mut x = unsafe { Tensor::from_raw_parts(cpu(), first, [2, 2], Some(&[1, 1]), values) }?;
    assert_refused(x.view_mut().split_at(0, 1), Code::Unsupported, "do not overlap");
    Ok(())
}
