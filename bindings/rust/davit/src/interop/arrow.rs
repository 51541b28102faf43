//! arrow-rs's arrays, record batches and readers, by way of Arrow's C interfaces.

use crate::exchange::{ArrowColumn, ArrowStream, Copying};
use crate::sys::{ArrowArray, ArrowArrayStream, ArrowSchema};
use crate::{Code, Device, Error, Result, Tensor, TensorRef, Untyped};
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, StructArray, make_array};
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};
use std::mem::{self, transmute};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

fn refusal(error: ArrowError) -> Error {
    Error::new(Code::Unsupported, format!("arrow-rs: {error}"))
}

impl ArrowColumn<ArrowArray> {
    /// Shares an array. An extension type is named by its field, so for one of those use
    /// [`from_field`](Self::from_field).
    pub fn from_array(array: &dyn Array) -> Result<Self> {
        Self::from_field(&Field::new("", array.data_type().clone(), true), array)
    }

    /// Shares an array with its field, such as one of `arrow.fixed_shape_tensor`. It fails if their
    /// types differ.
    pub fn from_field(field: &Field, array: &dyn Array) -> Result<Self> {
        let data = array.to_data();
        if !data.data_type().equals_datatype(field.data_type()) {
            let (ours, theirs) = (field.data_type(), data.data_type());
            return Err(Error::invalid(format!("the field is {ours}, but the array is {theirs}")));
        }
        let schema = FFI_ArrowSchema::try_from(field).map_err(refusal)?;
        // SAFETY: both crates declare the C structs, and these two describe each other.
        Ok(unsafe {
            Self::from_raw(
                transmute::<FFI_ArrowSchema, ArrowSchema>(schema),
                transmute::<FFI_ArrowArray, ArrowArray>(FFI_ArrowArray::new(&data)),
            )
        })
    }

    /// Shares a record batch, for [`Tensor::from_arrow_batch`].
    pub fn from_record_batch(batch: &RecordBatch) -> Result<Self> {
        Self::from_array(&StructArray::from(batch.clone()))
    }

    /// Hands it to arrow-rs with no copy. The field holds its extension type, if it has one.
    pub fn into_array(self) -> Result<(Field, ArrayRef)> {
        let (schema, array) = self.into_raw();
        // SAFETY: both crates declare the C structs, and a column's are valid.
        unsafe {
            let schema = transmute::<ArrowSchema, FFI_ArrowSchema>(schema);
            let array = transmute::<ArrowArray, FFI_ArrowArray>(array);
            let data = from_ffi(array, &schema).map_err(refusal)?;
            Ok((Field::try_from(&schema).map_err(refusal)?, make_array(data)))
        }
    }
}

/// A reader as C may be given it. Safe code can write one whose batches are not of its schema,
/// which the library would misread, or one that panics, which would abort.
struct CheckedReader<R: RecordBatchReader> {
    reader: Option<R>,
    schema: SchemaRef,
    has_panicked: bool,
}

impl<R: RecordBatchReader> CheckedReader<R> {
    fn check(&self, batch: RecordBatch) -> Result<RecordBatch, String> {
        let (fields, own) = (self.schema.fields(), batch.schema_ref().fields());
        let agrees = |((field, own), column): ((&Arc<Field>, &Arc<Field>), &ArrayRef)| {
            field.name() == own.name() && column.data_type().equals_datatype(field.data_type())
        };
        if fields.len() == own.len() && fields.iter().zip(own).zip(batch.columns()).all(agrees) {
            return Ok(batch);
        }
        Err(format!("a batch has the schema [{}], not [{}]", batch.schema_ref(), self.schema))
    }

    fn read(&mut self) -> Option<Result<RecordBatch, String>> {
        let batch = self.reader.as_mut()?.next()?;
        Some(batch.map_err(|error| error.to_string()).and_then(|batch| self.check(batch)))
    }
}

impl<R: RecordBatchReader> Iterator for CheckedReader<R> {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut outcome = None;
        if !self.has_panicked {
            let read = panic::catch_unwind(AssertUnwindSafe(|| outcome = self.read()));
            // The payload's own drop could panic.
            self.has_panicked = read.map_err(mem::forget).is_err();
        }
        if self.has_panicked {
            outcome = Some(Err("the reader panicked".to_owned()));
        }
        // arrow-rs panics on a zero byte in a message.
        Some(outcome?.map_err(|text| ArrowError::CDataInterface(text.replace('\0', " "))))
    }
}

impl<R: RecordBatchReader> RecordBatchReader for CheckedReader<R> {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }
}

impl<R: RecordBatchReader> Drop for CheckedReader<R> {
    fn drop(&mut self) {
        let reader = self.reader.take();
        crate::callback::contain_panic(move || drop(reader));
    }
}

impl ArrowStream {
    /// Takes a reader of record batches, such as one of a Parquet, CSV or IPC file, for
    /// [`Tensor::from_arrow_stream`]. It fails if Arrow's C interface cannot describe the schema.
    ///
    /// A batch that is not of the reader's schema, and a panic, become errors of the import.
    pub fn from_reader(reader: impl RecordBatchReader + Send + 'static) -> Result<Self> {
        let schema = reader.schema();
        FFI_ArrowSchema::try_from(schema.as_ref()).map_err(refusal)?;
        let reader = CheckedReader { reader: Some(reader), schema, has_panicked: false };
        let stream = FFI_ArrowArrayStream::new(Box::new(reader));
        // SAFETY: both crates declare the C struct, and the checks keep what it yields valid.
        Ok(unsafe { Self::from_raw(transmute::<FFI_ArrowArrayStream, ArrowArrayStream>(stream)) })
    }

    /// Hands a stream of record batches to arrow-rs. After a refused import it still has them all.
    pub fn into_reader(self) -> Result<impl RecordBatchReader + Send + 'static> {
        // SAFETY: both crates declare the C struct, and this one is valid.
        let stream =
            unsafe { transmute::<ArrowArrayStream, FFI_ArrowArrayStream>(self.into_raw()) };
        arrow_array::ffi_stream::RecordBatchStreamReader::try_new(stream).map_err(refusal)
    }
}

impl Tensor<Untyped> {
    /// Copies named tensors of any device to the host, as the columns of a record batch. The first
    /// axis of each is its rows, and they must have equally many.
    pub fn to_record_batch(columns: &[(&str, &TensorRef<Untyped>)]) -> Result<RecordBatch> {
        let copies = Self::batch_to(columns.iter().map(|&(_, tensor)| tensor), Device::cpu()?)?;
        let convert = |(copy, &(name, _)): (Self, &(&str, _))| {
            let (field, array) = copy.into_host_arrow(Copying::IfNeeded)?.into_array()?;
            Ok((field.with_name(name), array))
        };
        let (fields, arrays): (Vec<_>, _) =
            copies.into_iter().zip(columns).map(convert).collect::<Result<_>>()?;
        RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)
            .map_err(|error| Error::invalid(error.to_string()))
    }
}
