use crate::support::*;
use davit::sparse::{Format, Sparse};
use davit::{Code, Element, Tensor};

fn list<T: Element>(values: &[T]) -> Tensor<T> {
    Tensor::from_slice(cpu(), [values.len()], values).unwrap()
}

#[test]
fn each_format_comes_back_as_it_went() -> Outcome {
    // [[0, 5, 0], [7, 0, 0]]
    let arrays = [
        Sparse::csr([2, 3], list(&[0, 1, 2]), list(&[1, 0]), list(&[5.0, 7.0])),
        Sparse::csc([2, 3], list(&[0, 1, 2, 2]), list(&[1, 0]), list(&[7.0, 5.0])),
        Sparse::coo([2, 3], list(&[1, 2]), list(&[2, 1]), list(&[5.0, 7.0])).with_index_base(1),
        Sparse::vector(6, list(&[1, 3]), list(&[5.0, 7.0])),
    ];
    let parts = |array: &Sparse<f64, i32>| {
        let columns = array.columns.as_ref().map(|columns| columns.to_vec().unwrap());
        let indices = (array.rows.to_vec().unwrap(), columns);
        (array.format, array.index_base, array.shape, array.values.to_vec().unwrap(), indices)
    };
    for device in devices() {
        for array in &arrays {
            let moved = array.to(device)?;
            moved.check_sorted()?;
            assert_eq!((moved.device()?, moved.entry_count()), (device, 2));
            assert_ne!(moved.rows.address(), array.rows.address());
            assert_eq!(parts(&moved.to(cpu())?), parts(array));
        }
    }
    assert_eq!(arrays[1].format, Format::Csc);
    Ok(())
}

#[test]
fn narrowing_an_index_is_checked() -> Outcome {
    const FAR: i64 = (1 << 31) + 5;
    let wide = Sparse::csr([1, FAR as usize + 4], list(&[0, 1]), list(&[FAR]), list(&[1.5]));
    for device in devices() {
        assert_eq!(wide.to(device)?.columns.unwrap().item()?, FAR);
        assert_refused(wide.cast_to::<f64, i32>(device), Code::OutOfRange, "");
    }
    let near = Sparse::vector(9, list(&[8_i64]), list(&[1.5]));
    for device in computing_devices() {
        let small = near.cast_to::<f32, i32>(device)?;
        assert_eq!((small.rows.item()?, small.values.item()?), (8, 1.5));
    }
    Ok(())
}

#[test]
fn faults_are_named() -> Outcome {
    let vector = |indices| Sparse::vector(4, list(indices), list(&[1, 2]));
    assert_refused(vector(&[0]).to(cpu()), Code::InvalidArgument, "rows");
    assert_refused(vector(&[0, 4]).check(), Code::OutOfRange, "4");
    vector(&[3, 1]).check()?;
    assert_refused(vector(&[3, 1]).check_sorted(), Code::InvalidArgument, "");
    Ok(())
}
