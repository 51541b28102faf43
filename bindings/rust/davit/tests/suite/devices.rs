use crate::support::*;
use davit::diagnostics::{self, LogLevel};
use davit::{Availability, Code, Context, Current, Device, Dtype, Family, Memory, Tensor};
use std::sync::mpsc;

#[test]
fn every_device_is_found_by_its_own_text() -> Outcome {
    assert_eq!(Device::all()?, devices());
    for device in devices() {
        let info = device.info()?;
        assert_eq!(device.to_string().parse::<Device>()?, device);
        assert_eq!(Device::find(&info.label)?, device);
        assert_eq!(info.is_gpu, device != cpu());
        assert!(device.can_access(device)?);
        assert!(device.free_bytes()?.is_none_or(|free| free <= info.total_bytes as u64));
    }
    Ok(())
}

#[test]
fn a_device_that_is_not_there_is_an_error() {
    assert_refused(Device::find("abacus"), Code::Unavailable, "abacus");
    assert_refused(Device::gpu(usize::MAX), Code::Limit, "18446744073709551615");
    let expected = if gpus().is_empty() { Code::Unavailable } else { Code::OutOfRange };
    assert_refused(Device::gpu(99), expected, "");
    assert_refused(cpu().attribute(1), Code::Unsupported, "");
}

#[test]
fn back_ends_say_why_they_are_unavailable() -> Outcome {
    let backends = davit::backends()?;
    assert_eq!(backends.iter().map(|info| &info.name).collect::<Vec<_>>(), ["cpu", "cuda"]);
    let is_available = backends[1].availability == Availability::Available;
    assert_eq!(is_available, !gpus().is_empty());
    assert_eq!(is_available, backends[1].reason.is_empty());
    Ok(())
}

#[test]
fn memory_sizes_have_64_bits() -> Outcome {
    need_stand_in!();
    alone(&[], || {
        const SIZE: usize = (1 << 32) + 16;
        let large = Device::gpu(1)?;
        let context = large.context()?;
        assert_eq!(large.total_bytes()?, 80 << 30);
        assert_eq!(large.free_bytes()?, Some(80 << 30));
        let tensor = unsafe { Tensor::<u8>::uninit(large, [SIZE]) }?;
        assert_eq!((tensor.len(), tensor.byte_len(), tensor.shape()), (SIZE, SIZE, &[SIZE][..]));
        assert!(context.memory_stats(Memory::Device)?.in_use_bytes >= SIZE as i64);
        assert_eq!(tensor.view().index(0, SIZE - 1)?.address(), tensor.address() + SIZE - 1);
        Ok(())
    })
}

#[test]
fn selection_by_speed_and_rank() -> Outcome {
    need_stand_in!();
    alone(&[("LOCAL_RANK", "3")], || {
        let [slow, fast] = gpus()[..] else { panic!("the stand-in has two GPUs") };
        assert_eq!(Device::fastest(Family::Auto)?, fast);
        assert_eq!(Device::for_rank(Family::Cuda, 4)?, slow);
        assert_eq!(Device::for_local_rank(Family::Gpu)?, fast);
        assert_eq!(slow.attribute(10)?, 32, "the warp size");
        Ok(())
    })
}

#[test]
fn a_claim_lasts_until_it_is_dropped() -> Outcome {
    let claim = Device::claim_next(Family::Cpu)?;
    assert_eq!(claim.device(), cpu());
    assert_refused(cpu().claim(), Code::Unavailable, "claim");
    assert_eq!(Device::unclaimed(Family::Cpu)?, []);
    drop(claim);
    assert_eq!(Device::unclaimed(Family::Cpu)?, [cpu()]);
    Ok(())
}

#[test]
fn settings_of_the_process() -> Outcome {
    alone(&[("DAVIT_DEVICE", "cpu"), ("DAVIT_THREADS", "3")], || {
        let (device, reason) = Device::default_with_reason()?;
        assert!(device == cpu() && reason.contains("DAVIT_DEVICE"), "{reason}");
        for device in devices() {
            Device::set_default(Some(device))?;
            assert_eq!(Device::of(Current)?, device);
        }
        Device::set_default(None)?;
        assert_eq!(Device::default_device()?, cpu());

        davit::set_threads(Some(5))?;
        assert_eq!(davit::threads()?, 5);
        davit::set_threads(None)?;
        assert_eq!(davit::threads()?, 3);
        Ok(())
    })
}

#[test]
fn the_log_reaches_a_closure_until_it_is_cleared() -> Outcome {
    let gpu = any_gpu!();
    alone(&[], || {
        let (sender, messages) = mpsc::channel();
        diagnostics::set_log(LogLevel::Info, move |level, text| {
            sender.send((level, text.to_owned())).unwrap();
            panic!("a logger's panic stops here");
        })?;
        Context::create(gpu)?.close()?;
        diagnostics::clear_log()?;
        // This ends only if the closure has been dropped.
        let messages: Vec<_> = messages.iter().collect();
        assert!(
            messages
                .iter()
                .any(|(level, text)| *level == LogLevel::Info && text.contains("context"))
        );
        Ok(())
    })
}

#[test]
fn types_have_names_and_sizes() -> Outcome {
    let float8: Dtype = "float8_e4m3fn".parse()?;
    assert_eq!((float8, float8.bits()), (Dtype::from_dlpack(10, 8, 1), 8));
    assert_eq!(Dtype::from_dlpack(2, 32, 1), Dtype::Float32);
    assert_eq!(format!("{float8} {}", Dtype::Bfloat16), "float8_e4m3fn bfloat16");
    assert_refused("real".parse::<Dtype>(), Code::InvalidArgument, "real");
    Ok(())
}
