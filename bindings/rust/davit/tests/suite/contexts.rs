use crate::support::*;
use davit::{Code, Context, ContextKind, Current, Device, Limit, Memory, Rng, Tensor};
use std::sync::mpsc;
use std::{panic, thread};

#[test]
fn pushes_nest_and_guards_pop() -> Outcome {
    for device in devices() {
        let private = Context::create(device)?;
        assert_eq!((private.kind(), private.device()), (ContextKind::Private, device));
        assert!(Context::open_on(device)?.contains(&private));
        let outer = device.push()?;
        {
            let _inner = private.push()?;
            assert_eq!(Context::of(&Tensor::<u8>::zeros(Current, [1])?)?, private);
        }
        assert_eq!(Context::pushed()?, Some(device.context()?));
        outer.pop()?;
        assert_eq!(Context::pushed()?, None);
        private.close()?;
    }
    Ok(())
}

#[test]
fn a_panic_pops() -> Outcome {
    let outcome = panic::catch_unwind(|| {
        let _pushed = cpu().push().unwrap();
        panic::resume_unwind(Box::new(()));
    });
    assert!(outcome.is_err());
    assert_eq!(Context::pushed()?, None);
    Ok(())
}

#[test]
fn current_means_the_pushed_context_even_beside_an_input() -> Outcome {
    let x = Tensor::from_vec([2], vec![1, 2])?;
    let rng = Rng::new(cpu(), 1)?;
    let private = Context::create(cpu())?;
    let _pushed = private.push()?;
    assert_eq!(Context::of(x.to(Current)?)?, private);
    assert_eq!(Context::of(&Tensor::batch_to([&x], Current)?[0])?, private);
    assert_eq!(Context::of(rng.clone_to(Current)?)?, private);
    assert_eq!(Context::of(Tensor::zeros_like(&x)?)?, cpu().context()?);
    Ok(())
}

#[test]
fn each_thread_has_its_own_stack_and_errors() {
    let devices = devices();
    thread::scope(|scope| {
        for number in 0..16 {
            let device = devices[number % devices.len()];
            scope.spawn(move || {
                let _pushed = device.push().unwrap();
                let error = Device::find(&format!("card{number}x"));
                thread::yield_now();
                assert_eq!(Tensor::<u8>::zeros(Current, [1]).unwrap().device(), device);
                assert_refused(error, Code::Unavailable, &format!("card{number}x"));
            });
        }
    });
}

#[test]
fn closing_runs_teardown_and_leaves_errors_behind() -> Outcome {
    for device in devices() {
        let context = Context::create(device)?;
        let x = Tensor::from_slice(&context, [2], &[1, 2])?;
        let (sender, order) = mpsc::channel();
        for number in 0..2 {
            let sender = sender.clone();
            context.on_teardown(move || sender.send(number).unwrap())?;
        }
        context.on_teardown(|| panic!("this stops at the library's edge"))?;
        let twin = context.clone();
        context.close()?;
        assert_eq!(order.try_iter().collect::<Vec<_>>(), [1, 0]);
        assert_refused(x.to_vec(), Code::InvalidHandle, "");

        let watch = Watch::default();
        let owner = watch.owner();
        assert_refused(twin.on_teardown(move || drop(owner)), Code::InvalidHandle, "");
        assert_eq!(watch.live(), 0);
        assert_refused(device.context()?.close(), Code::InvalidArgument, "primary");
    }
    Ok(())
}

#[test]
fn memory_is_counted_and_limited() -> Outcome {
    for device in devices() {
        let context = Context::create(device)?;
        let stats = || context.memory_stats(Memory::Default);
        context.set_memory_limit(Memory::Default, Limit::Total, Some(3 << 20))?;
        let first = Tensor::<u8>::zeros(&context, [2 << 20])?;
        assert_eq!(stats()?.in_use_bytes, 2 << 20);
        assert_refused(Tensor::zeros_like(&first), Code::OutOfMemory, "");
        context.set_memory_limit(Memory::Default, Limit::Total, None)?;
        drop((Tensor::zeros_like(&first)?, first));
        context.trim()?;
        assert_eq!((stats()?.in_use_bytes, stats()?.cached_bytes), (0, 0));
        context.close()?;
    }
    Ok(())
}

#[test]
fn adopting_a_known_context_gives_that_context() -> Outcome {
    let primary = any_gpu!().context()?;
    assert_eq!(unsafe { Context::adopt_cuda(primary.as_raw()) }?, primary);
    assert!(cpu().context()?.as_raw().is_null());
    Ok(())
}
