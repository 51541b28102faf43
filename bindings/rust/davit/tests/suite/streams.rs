use crate::support::*;
use davit::{Code, Event, Place, Stream, StreamKind, Tensor};

#[test]
fn a_tensor_keeps_its_stream_and_is_ordered_on_others() -> Outcome {
    let values: Vec<u32> = (0..100_000).collect();
    for device in devices() {
        let (first, second) = (Stream::new(device)?, Stream::with_priority(device, -1)?);
        let mut x = Tensor::from_slice(&first, [values.len()], &values)?;
        let mut y = x.to(&second)?;
        let on = |stream: Option<&Stream>| stream.map(Stream::handle);
        assert_eq!(on(x.view().slice(0, 1..)?.stream()), Some(first.handle()));
        assert_eq!(on(y.try_clone()?.stream()), Some(second.handle()));
        assert_eq!(on(y.to(device)?.stream()), None);

        x.view_mut().on(&second).fill_zero()?;
        y.set_stream(None);
        drop((first, second));
        assert_eq!(y.to_vec()?, values);
        assert_eq!(x.to_vec()?, vec![0; values.len()]);
    }
    Ok(())
}

#[test]
fn a_stream_of_another_context_is_refused() -> Outcome {
    let stream = Stream::new(any_gpu!())?;
    let mut x = Tensor::<u8>::zeros(cpu(), [1])?;
    assert_refused(x.view_mut().on(&stream).fill(1), Code::ContextMismatch, "");
    Ok(())
}

#[test]
fn events_mark_and_time_work() -> Outcome {
    for device in devices() {
        let (stream, other) = (Stream::new(device)?, Stream::new(device)?);
        let start = Event::record_timed(&stream)?;
        let x = Tensor::<u8>::zeros(&stream, [1 << 20])?;
        let end = Event::record_timed(&x)?;
        other.wait(&end)?;
        other.synchronize()?;
        assert!(end.is_done()? && x.is_done()?);
        assert!(start.duration_since(&end)?.is_zero());
        assert!(is_stand_in() || !end.duration_since(&start)?.is_zero());
        assert_eq!(end.as_raw()?.is_null(), device == cpu());

        let y = x.try_clone()?;
        other.join(&stream)?;
        let untimed = Event::record(&other)?;
        untimed.synchronize()?;
        assert!(y.is_done()? && stream.is_done()?);
        assert_refused(untimed.duration_since(&start), Code::InvalidArgument, "TIMING");
    }
    Ok(())
}

#[test]
fn an_adopted_stream_keeps_its_owner_for_its_tensors() -> Outcome {
    let gpu = any_gpu!();
    assert_eq!(Stream::default_of(gpu)?.kind()?, StreamKind::Default);
    let (theirs, watch) = (Stream::new(gpu)?, Watch::default());
    let adopted = unsafe { Stream::adopt(gpu, theirs.as_raw()?, (theirs, watch.owner())) }?;
    let x = Tensor::<u8>::zeros(adopted.managed(), [4])?;
    drop(adopted);
    assert_eq!((x.to_vec()?, watch.live()), (vec![0; 4], 1));
    drop(x);
    assert_eq!(watch.live(), 0);
    Ok(())
}

#[test]
fn an_event_follows_a_whole_context() -> Outcome {
    for device in devices() {
        let stream = Stream::new(device)?;
        let _busy = Tensor::<u8>::zeros(&stream, [1 << 16])?;
        assert!(davit::Device::in_use()?.contains(&device));
        Event::record_context(device)?.synchronize()?;
        assert!(stream.is_done()?);
    }
    Ok(())
}
