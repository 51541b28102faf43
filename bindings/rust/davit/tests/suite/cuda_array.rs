use crate::support::*;
use davit::exchange::{CudaArray, CudaArrayOptions};
use davit::{Code, Stream, Tensor};

#[test]
fn a_loan_describes_the_view() -> Outcome {
    let stream = Stream::new(any_gpu!())?;
    let mut x = Tensor::<f32>::zeros(&stream, [2, 3])?;
    let expected = CudaArray {
        data: x.address(),
        is_read_only: true,
        typestr: "<f4".to_owned(),
        shape: vec![3, 2],
        strides: Some(vec![4, 12]),
        stream: Some(stream.as_raw()?.addr()),
        version: 3,
    };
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
    let tail = CudaArray { data: loan.data + 4, shape: vec![2], ..loan.clone() };
    let options = CudaArrayOptions { require_contiguous: true, stream_lasts: true };
    let mut y =
        unsafe { Tensor::from_cuda_array(&tail, options, watch.owner()) }?.into_typed::<i16>()?;
    assert_eq!((y.to_vec()?, watch.live()), (vec![3, 4], 1));
    y.fill_zero()?;
    y.synchronize()?;
    drop((y, loan));
    assert_eq!(x.to_vec()?, [1, 2, 0, 0]);
    assert_eq!(watch.live(), 0);
    Ok(())
}

#[test]
fn bad_descriptions_are_refused() -> Outcome {
    let x = Tensor::<u8>::zeros(any_gpu!(), [4])?;
    let loan = x.lend_cuda_array()?;
    let options = CudaArrayOptions { require_contiguous: true, ..Default::default() };
    let import = |array| unsafe { Tensor::from_cuda_array(&array, options, ()) };
    let gaps = CudaArray { shape: vec![2], strides: Some(vec![2]), ..loan.clone() };
    assert_refused(import(gaps), Code::Unsupported, "contiguous");
    let uneven = CudaArray { strides: Some(vec![1, 1]), ..loan.clone() };
    assert_refused(import(uneven), Code::InvalidArgument, "strides has 2");
    assert_refused(import(CudaArray { shape: vec![1; 65], ..loan.clone() }), Code::Limit, "65");
    let stream_zero = CudaArray { stream: Some(0), ..loan.clone() };
    assert_refused(import(stream_zero), Code::InvalidArgument, "stream");
    Ok(())
}

#[test]
fn ordinary_memory_has_no_description() -> Outcome {
    assert_refused(Tensor::<u8>::zeros(cpu(), [1])?.lend_cuda_array(), Code::Unsupported, "");
    Ok(())
}
