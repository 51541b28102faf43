use crate::support::*;
use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{
    Array, ArrayRef, Int8Array, Int32Array, RecordBatch, RecordBatchIterator, StringArray,
};
use arrow_schema::{ArrowError, DataType, Field};
use davit::exchange::{ArrowColumn, ArrowStream, Copying};
use davit::{Code, Tensor};
use std::sync::Arc;

type Batch = Result<RecordBatch, ArrowError>;

fn batch(ages: impl Array + 'static) -> Batch {
    let names: ArrayRef = Arc::new(StringArray::from(vec!["x"; ages.len()]));
    RecordBatch::try_from_iter([("name", names), ("age", Arc::new(ages) as ArrayRef)])
}

fn ages(values: &[i32]) -> Batch {
    batch(Int32Array::from(values.to_vec()))
}

fn stream(batches: impl Iterator<Item = Batch> + Send + 'static) -> ArrowStream {
    let reader = RecordBatchIterator::new(batches, ages(&[]).unwrap().schema());
    ArrowStream::from_reader(reader).unwrap()
}

fn read(source: &mut ArrowStream, place: impl davit::Place) -> davit::Result<Tensor<i32>> {
    let mut all = Tensor::from_arrow_stream(source, &["age"], place, Copying::IfNeeded)?;
    Ok(all.remove(0).into_typed()?)
}

#[test]
fn a_reader_is_joined_on_any_device() -> Outcome {
    for device in devices() {
        let sliced = ages(&[9, 3, 4]).map(|batch| batch.slice(1, 2));
        let mut source = stream([ages(&[1, 2]), ages(&[]), sliced].into_iter());
        assert_eq!(source.column_names()?, ["name", "age"]);
        let column = read(&mut source, device)?;
        assert_eq!((column.device(), column.to_vec()?), (device, vec![1, 2, 3, 4]));
    }
    Ok(())
}

#[test]
fn a_refused_reader_gives_its_batches_back() -> Outcome {
    let batches = [ages(&[1])?, batch(Int32Array::from(vec![None]))?];
    let reader = RecordBatchIterator::new(batches.clone().map(Ok), batches[1].schema());
    let mut source = ArrowStream::from_reader(reader)?;
    assert_refused(read(&mut source, cpu()), Code::Unsupported, "null");
    let back = source.into_reader()?.collect::<Result<Vec<_>, _>>()?;
    assert!(back.iter().map(RecordBatch::columns).eq(batches.iter().map(RecordBatch::columns)));
    Ok(())
}

#[test]
fn a_reader_that_misbehaves_gives_an_error() {
    let refused = |mut source, text| {
        assert_refused(read(&mut source, cpu()), Code::InvalidArgument, text);
    };
    // Read as the schema says, these bytes would be a quarter of what is needed.
    let narrow = batch(Int8Array::from(vec![1; 4096]));
    refused(stream([ages(&[1]), narrow].into_iter()), "Int8");
    refused(stream([ages(&[1]).and_then(|batch| batch.project(&[0]))].into_iter()), "schema");
    refused(stream([Err(ArrowError::CsvError("bad\0row".into()))].into_iter()), "bad row");
    refused(stream(std::iter::from_fn(|| panic!("on purpose"))), "panicked");
}

#[test]
fn arrays_and_batches_are_shared_both_ways() -> Outcome {
    let array = Int32Array::from(vec![5, 6, 7]).slice(1, 2);
    let tensor = Tensor::from_arrow(ArrowColumn::from_array(&array)?, Copying::Never, None)?;
    assert_eq!((tensor.address(), tensor.is_read_only()), (array.values().as_ptr().addr(), true));

    let whole = ArrowColumn::from_record_batch(&batch(array)?)?;
    let column = Tensor::from_arrow_batch(whole, &["age"], cpu(), Copying::Never)?.remove(0);
    assert_eq!(column.address(), tensor.address());

    let (_, back) = column.into_host_arrow(Copying::Never)?.into_array()?;
    let values = back.as_primitive::<Int32Type>().values();
    assert_eq!((values.as_ptr().addr(), &values[..]), (tensor.address(), &[6, 7][..]));

    let wider = Field::new("", DataType::Int64, false);
    assert_refused(ArrowColumn::from_field(&wider, &back), Code::InvalidArgument, "Int64");
    Ok(())
}

#[test]
fn tensors_of_any_device_make_a_record_batch() -> Outcome {
    for device in devices() {
        let images = Tensor::from_slice(device, [2, 1, 3], &[1_u8, 2, 3, 4, 5, 6])?;
        let flags = Tensor::from_slice(device, [2], &[true, false])?;
        let batch =
            Tensor::to_record_batch(&[("image", images.untyped()), ("ok", flags.untyped())])?;
        assert_eq!(batch.num_rows(), 2);
        let whole = ArrowColumn::from_record_batch(&batch)?;
        let back = Tensor::from_arrow_batch(whole, &["ok", "image"], cpu(), Copying::Never)?;
        assert_eq!(back[0].view().typed::<bool>()?.to_vec()?, [true, false]);
        assert_eq!((back[1].shape(), back[1].to_bytes()?), (images.shape(), images.to_vec()?));

        let short = Tensor::from_slice(device, [1], &[0])?;
        let uneven = Tensor::to_record_batch(&[("a", flags.untyped()), ("b", short.untyped())]);
        assert_refused(uneven, Code::InvalidArgument, "same length");
    }
    Ok(())
}
