//! DLPack, against the independent crate dlpark.

use crate::support::*;
use davit::exchange::{Dlpack, LegacyDlpack};
use davit::{Code, Context, Current, Memory, Place, Stream, Tensor, TensorView, sys};
use dlpark::Managed;
use dlpark::ffi::{DLManagedTensor, DLManagedTensorVersioned};

fn watched(watch: &Watch) -> davit::Result<Tensor<i32>> {
    let mut values = Vec::from_iter(0..6);
    let first = values.as_mut_ptr();
    unsafe { Tensor::from_raw_parts(cpu(), first, [2, 3], None, (values, watch.owner())) }
}

#[test]
fn dlpark_changes_our_tensor_and_gives_it_back() -> Outcome {
    let watch = Watch::default();
    let x = watched(&watch)?;
    let address = x.address();
    let raw = x.into_dlpack()?.into_raw();
    let mut theirs = unsafe { Managed::<DLManagedTensorVersioned>::from_raw(raw.cast()) }?;
    let mut seen = theirs.validate_mut()?;
    assert_eq!((seen.shape(), seen.strides()), (&[2, 3][..], Some(&[3, 1][..])));
    unsafe { seen.cpu_slice_mut::<i32>() }?[4] = 40;

    let back: Dlpack = unsafe { Dlpack::from_raw(theirs.into_raw().cast()) }.unwrap();
    let y = Tensor::from_dlpack(back, None)?.into_typed::<i32>()?;
    assert_eq!((y.address(), y.to_vec()?, watch.live()), (address, vec![0, 1, 2, 3, 40, 5], 1));
    drop(y);
    assert_eq!(watch.live(), 0);
    Ok(())
}

#[test]
fn dlpark_deletes_a_legacy_export() -> Outcome {
    let watch = Watch::default();
    let raw = watched(&watch)?.into_legacy_dlpack()?.into_raw();
    let theirs = unsafe { Managed::<DLManagedTensor>::from_raw(raw.cast()) }?;
    assert_eq!(unsafe { theirs.validate()?.cpu_slice::<i32>() }?, [0, 1, 2, 3, 4, 5]);
    drop(theirs);
    assert_eq!(watch.live(), 0);
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn we_change_dlparks_array_and_give_it_back() -> Outcome {
    use dlpark::TryFromDlpack;
    use dlpark::allocation::dynamic::Initialized;
    use ndarray::{ArrayViewD, array};

    let array = array![[1_f32, 2.0, 3.0], [4.0, 5.0, 6.0]].reversed_axes();
    let address = array.as_ptr();
    let made: Initialized<DLManagedTensorVersioned> = Box::new(array).try_into()?;
    let raw = unsafe { made.finish() }.into_raw();
    let ours: Dlpack = unsafe { Dlpack::from_raw(raw.cast()) }.unwrap();
    let mut x = Tensor::from_dlpack(ours, None)?.into_typed::<f32>()?;
    x.view_mut().index(0, 2)?.fill(0.0)?;

    let raw = x.into_dlpack()?.into_raw();
    let theirs = unsafe { Managed::<DLManagedTensorVersioned>::from_raw(raw.cast()) }?;
    let view = unsafe { ArrayViewD::<f32>::try_from_dlpack(&theirs, ()) }?;
    assert_eq!(view, array![[1.0, 4.0], [2.0, 5.0], [0.0, 0.0]].into_dyn());
    assert_eq!(view.as_ptr(), address);
    Ok(())
}

#[test]
fn gpu_memory_crosses_on_streams() -> Outcome {
    let gpu = any_gpu!();
    let (producer, consumer) = (Stream::new(gpu)?, Stream::new(gpu)?);
    let mut x = Tensor::from_slice(&producer, [2], &[1, 2])?.try_clone()?;
    let address = x.address();
    assert_eq!(x.dlpack_device()?.device_type, sys::kDLCUDA);
    x.set_stream(Some(&consumer));
    let raw = x.into_dlpack()?.into_raw();
    let theirs = unsafe { Managed::<DLManagedTensorVersioned>::from_raw(raw.cast()) }?;
    assert_eq!(theirs.validate()?.data_ptr().addr(), address);

    let back: Dlpack = unsafe { Dlpack::from_raw(theirs.into_raw().cast()) }.unwrap();
    let y = Tensor::from_dlpack(back, Some(&consumer))?.into_typed::<i32>()?;
    assert_eq!((y.address(), y.to_vec()?), (address, vec![1, 2]));
    Ok(())
}

#[test]
fn read_only_survives_the_trip_or_is_refused() -> Outcome {
    let view = TensorView::from_slice([2], &[1, 2])?;
    let shared: Dlpack = unsafe { view.share_dlpack() }?;
    let mut x = Tensor::from_dlpack(shared, None)?.into_typed::<i32>()?;
    assert_refused(x.fill(0), Code::ReadOnly, "");
    assert_refused(x.as_mut_slice(), Code::ReadOnly, "");
    let refused = x.into_legacy_dlpack().unwrap_err();
    assert_eq!((refused.error.code(), refused.value.to_vec()?), (Code::ReadOnly, vec![1, 2]));
    Ok(())
}

#[test]
fn a_refused_import_stays_the_callers() -> Outcome {
    let watch = Watch::default();
    let exported = watched(&watch)?.into_dlpack()?;
    unsafe { (*exported.as_ptr()).version.major = 9 };
    let refused = Tensor::from_dlpack(exported, None).unwrap_err();
    assert_eq!((refused.error.code(), watch.live()), (Code::Unsupported, 1));
    drop(refused);
    assert_eq!(watch.live(), 0);
    assert!(unsafe { LegacyDlpack::from_raw(std::ptr::null_mut()) }.is_none());
    Ok(())
}

#[test]
fn a_batch_is_imported_whole() -> Outcome {
    for device in devices() {
        let stream = Stream::new(device)?;
        let export =
            |value: i32| Ok(Tensor::from_slice(device, [], &[value])?.into_legacy_dlpack()?);
        let batch = (0..3).map(export).collect::<davit::Result<_>>()?;
        let tensors = Tensor::from_dlpack_batch(batch, &stream)?;
        let item = |x: &Tensor| x.view().typed::<i32>()?.item();
        assert_eq!(tensors.iter().map(item).collect::<Result<Vec<_>, _>>()?, [0, 1, 2]);
    }
    Ok(())
}

#[test]
fn host_memory_refuses_a_gpus_stream() -> Outcome {
    let stream = Stream::new(any_gpu!())?;
    let exported = Tensor::from_vec([2], vec![1, 2])?.into_dlpack()?;
    assert_refused(Tensor::from_dlpack(exported, Some(&stream)), Code::ContextMismatch, "stream");
    Ok(())
}

#[test]
fn a_batch_gives_its_stream_only_to_tensors_of_that_context() -> Outcome {
    let stream = Stream::new(Context::create(cpu())?)?;
    let ours = Tensor::from_slice(&stream, [1], &[1_u8])?.into_dlpack()?;
    let other = Tensor::from_slice(cpu(), [1], &[2_u8])?.into_dlpack()?;
    let tensors = Tensor::from_dlpack_batch(vec![ours, other], &stream)?;
    assert_eq!((tensors[0].to_bytes()?, tensors[0].stream().is_some()), (vec![1], true));
    assert_eq!((tensors[1].to_bytes()?, tensors[1].stream().is_some()), (vec![2], false));
    Ok(())
}

#[test]
fn a_mixed_batch_is_refused_and_comes_back() -> Outcome {
    let (gpu, watch) = (any_gpu!(), Watch::default());
    let on_gpu = Tensor::<i32>::zeros(gpu, [1])?.into_dlpack()?;
    let pinned = Tensor::<i32>::zeros(gpu.pinned(), [1])?.into_dlpack()?;
    let batch = vec![watched(&watch)?.into_dlpack()?, pinned, on_gpu];
    let mut refused = Tensor::from_dlpack_batch(batch, Current).unwrap_err();
    assert_refused(Err::<(), _>(refused.error), Code::ContextMismatch, "entry 2");

    refused.value.pop();
    let tensors = Tensor::from_dlpack_batch(refused.value, Stream::new(cpu())?)?;
    assert_eq!((tensors[1].memory(), tensors[1].to_bytes()?), (Memory::Pinned, vec![0; 4]));
    drop(tensors);
    assert_eq!(watch.live(), 0);
    Ok(())
}
