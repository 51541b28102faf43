use crate::support::*;
use davit::exchange::{CudaArray, CudaArrayOptions};
use davit::{Code, Context, Current, Stream, Tensor};

#[test]
fn a_loan_describes_the_view() -> Outcome {
    let stream = Stream::new(any_gpu!())?;
    let mut x = Tensor::<f32>::zeros(&stream, [2, 3])?;
    let expected = CudaArray::new(x.address(), "<f4", [3, 2])
        .with_is_read_only(true)
        .with_strides(Some(vec![4, 12]))
        .with_stream(Some(stream.as_raw()?.addr()));
    assert_eq!(*x.view().transpose()?.lend_cuda_array()?, expected);
    let writable = x.lend_cuda_array_mut()?;
    assert_eq!((writable.is_read_only, &writable.strides), (false, &None));
    Ok(())
}

#[test]
fn an_import_shares_the_memory_and_keeps_its_owner() -> Outcome {
    let (gpu, watch) = (any_gpu!(), Watch::default());
    let mut x = Tensor::from_slice(Stream::new(gpu)?, [4], &[1_i16, 2, 3, 4])?;
    let loan = x.lend_cuda_array_mut()?;
    let tail = CudaArray::new(loan.data + 4, "<i2", [2]).with_stream(loan.stream);
    let options = CudaArrayOptions::default().with_require_contiguous(true).with_stream_lasts(true);
    let mut y = unsafe { Tensor::from_cuda_array(Current, &tail, options, watch.owner()) }?
        .into_typed::<i16>()?;
    assert_eq!((y.to_vec()?, watch.live()), (vec![3, 4], 1));
    y.fill_zero()?;
    y.synchronize()?;
    drop((y, loan));
    assert_eq!(x.to_vec()?, [1, 2, 0, 0]);
    assert_eq!(watch.live(), 0);
    Ok(())
}

#[test]
fn an_import_takes_a_place() -> Outcome {
    let (gpu, watch) = (any_gpu!(), Watch::default());
    let (stream, options) = (Stream::new(gpu)?, CudaArrayOptions::default());
    let x = Tensor::from_slice(gpu, [2], &[1_i16, 2])?;
    let loan = x.lend_cuda_array()?;
    let y = unsafe { Tensor::from_cuda_array(&stream, &loan, options, ()) }?.into_typed::<i16>()?;
    assert_eq!((y.stream().map(Stream::handle), y.to_vec()?), (Some(stream.handle()), vec![1, 2]));

    let elsewhere = unsafe { Tensor::from_cuda_array(cpu(), &loan, options, watch.owner()) };
    assert_refused(elsewhere, Code::ContextMismatch, "place");
    assert_eq!(watch.live(), 0);

    // With no address, only the place can tell the context.
    let (last, empty) = (*gpus().last().unwrap(), CudaArray::new(0, "<f4", [0]));
    let z = unsafe { Tensor::from_cuda_array(last, &empty, options, ()) }?;
    assert_eq!(Context::of(&z)?, last.context()?);
    Ok(())
}

#[test]
fn bad_descriptions_are_refused() -> Outcome {
    let x = Tensor::<u8>::zeros(any_gpu!(), [4])?;
    let loan = x.lend_cuda_array()?;
    let options = CudaArrayOptions::default().with_require_contiguous(true);
    let import = |array| unsafe { Tensor::from_cuda_array(Current, &array, options, ()) };
    let gaps = CudaArray::new(loan.data, "|u1", [2]).with_strides(Some(vec![2]));
    assert_refused(import(gaps), Code::Unsupported, "contiguous");
    let uneven = loan.clone().with_strides(Some(vec![1, 1]));
    assert_refused(import(uneven), Code::InvalidArgument, "strides has 2");
    assert_refused(import(CudaArray::new(loan.data, "|u1", [1; 65])), Code::Limit, "65");
    let stream_zero = loan.clone().with_stream(Some(0));
    assert_refused(import(stream_zero), Code::InvalidArgument, "stream");
    Ok(())
}

#[test]
fn ordinary_memory_has_no_description() -> Outcome {
    assert_refused(Tensor::<u8>::zeros(cpu(), [1])?.lend_cuda_array(), Code::Unsupported, "");
    Ok(())
}
