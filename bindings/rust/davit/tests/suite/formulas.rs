use crate::support::*;
use davit::formula::Operand;
use davit::random::{Bits, Normal};
use davit::{Code, Context, Dtype, Formula, Place, Rng, Stream, Tensor, TensorViewMut, evaluate};

#[test]
fn arguments_go_by_name_and_results_by_type() -> Outcome {
    let formula: Formula = "y = a * x + b; y, sum(y), y > 4".parse()?;
    assert_eq!((formula.arguments()?.join(" "), formula.result_count()), ("a x b".into(), 3));
    for device in devices() {
        let x = Tensor::from_slice(device, [3], &[1.0_f32, 2.0, 3.0])?;
        let call = || formula.call().arg("b", 0.5).arg("x", &x).arg("a", 2);
        let (y, total, mask): (Tensor<f32>, f32, Tensor) = call().run()?;
        assert_eq!((y.to_vec()?, y.device(), total), (vec![2.5, 4.5, 6.5], device, 13.5));
        assert_eq!(mask.into_typed::<bool>()?.to_vec()?, [false, true, true]);
        assert_eq!(call().run::<Vec<Tensor>>()?.len(), 3);
    }
    Ok(())
}

#[test]
fn numbers_adapt_unless_they_are_typed() -> Outcome {
    let x = Tensor::from_vec([1], vec![200_u8])?;
    let plus = |k: Operand<'static>| evaluate("x + k").arg("x", &x).arg("k", k);
    assert_eq!(plus(100_i64.into()).run::<u8>()?, 44);
    assert_eq!(plus(Operand::typed(100_i16)).run::<i16>()?, 300);
    assert_eq!(plus(Operand::typed(0.5_f64)).run::<f64>()?, 200.5);
    assert_eq!(plus(true.into()).run::<u8>()?, 201);
    assert_eq!(plus((u64::MAX - 200).into()).run::<u64>()?, u64::MAX);
    assert_refused(plus(300.into()).run::<u8>(), Code::InvalidArgument, "300");
    Ok(())
}

#[test]
fn outs_take_the_first_results() -> Outcome {
    for device in devices() {
        let mut x = Tensor::from_slice(device, [2], &[1, 2])?;
        let mut halves = Tensor::<f32>::zeros(device, [2, 2])?;
        let call = evaluate("x * 10, x / 2, sum(x)").in_out("x", &mut x).out(&mut halves);
        assert_eq!(call.run::<i64>()?, 3);
        assert_eq!((x.to_vec()?, halves.to_vec()?), (vec![10, 20], vec![0.5, 1.0, 0.5, 1.0]));
    }
    let mut values = [0_u16; 3];
    evaluate("index(0) + 1")
        .out(&mut TensorViewMut::from_mut_slice([3], &mut values)?)
        .run::<()>()?;
    assert_eq!(values, [1, 2, 3]);
    Ok(())
}

#[test]
fn each_result_owns_its_memory() -> Outcome {
    let x = Tensor::from_vec([2], vec![1.0, 2.0])?;
    let (mut a, b): (Tensor<f64>, Tensor<f64>) = evaluate("x, x").arg("x", &x).run()?;
    let (of_x, of_b) = (x.as_slice()?, b.as_slice()?);
    a.fill(0.0)?;
    assert_eq!([&*of_x, &*of_b], [[1.0, 2.0]; 2]);
    Ok(())
}

#[test]
fn draws_follow_the_scalars_and_shards_the_whole() -> Outcome {
    let mut twin = Rng::new(cpu(), 9)?;
    twin.skip(1)?;
    let whole: Tensor<f32> = twin.tensor(Normal::STANDARD, [4, 3])?;
    for device in devices() {
        let mut rng = Rng::new(device, 9)?;
        rng.sample::<u32>(Bits)?;
        let call = evaluate("normal(g), index(0)").rng("g", &mut rng).shape([2, 3]);
        let (block, rows): (Tensor<f32>, Tensor<i64>) = call.shard([4, 3], [1, 0]).run()?;
        assert_eq!(block.to_vec()?, whole.view().slice(0, 1..3)?.to_vec()?);
        assert_eq!((rows.to_vec()?, rows.device()), (vec![1, 1, 1, 2, 2, 2], device));
        assert_eq!(rng.sample::<u32>(Bits)?, twin.clone().sample::<u32>(Bits)?);
    }
    Ok(())
}

#[test]
fn describing_runs_nothing() -> Outcome {
    let mut rng = Rng::new(cpu(), 1)?;
    let call = evaluate("u = uniform(r); u, sum(u < 0.5, axis=1)").rng("r", &mut rng);
    let infos = call.shape([1 << 30, 1 << 10]).describe()?;
    assert_eq!(
        (infos[0].dtype, infos[0].byte_len, infos[0].device),
        (Dtype::Float32, 1 << 42, cpu())
    );
    assert_eq!((infos[1].dtype, &*infos[1].shape), (Dtype::Int64, &[1 << 30][..]));
    assert_eq!(rng.state()?.position, 0);
    Ok(())
}

#[test]
fn results_of_the_wrong_type_are_refused_before_anything_changes() -> Outcome {
    let (mut rng, code) = (Rng::new(cpu(), 1)?, Code::InvalidArgument);
    let mut x = Tensor::<f32>::zeros(cpu(), [2])?;
    macro_rules! run {
        ($type:ty) => {
            evaluate("x + 1, normal(r)").in_out("x", &mut x).rng("r", &mut rng).run::<$type>()
        };
    }
    assert_refused(run!(Tensor<f64>), code, "result 1 is float32, but float64");
    assert_refused(run!(f32), code, "shape [2], but one number");
    assert_refused(run!(()), code, "no out is 1, but the type asked for holds 0");
    assert_eq!((x.to_vec()?, rng.state()?.position), (vec![0.0; 2], 0));
    assert_refused(evaluate("x").arg("x", &x).run::<Tensor<u32>>(), code, "result 0 is float32");
    Ok(())
}

#[test]
fn mistakes_are_named() -> Outcome {
    let (code, one) = (Code::InvalidArgument, || evaluate("rate").on(cpu()));
    let (mut a, mut b) = (Tensor::<u8>::zeros(cpu(), [])?, Tensor::<u8>::zeros(cpu(), [])?);
    assert_refused(Formula::new("1\n2 +* 3"), code, "line ");
    assert_refused(evaluate("sqtr(2)").shape([usize::MAX]).run::<f64>(), code, "\"sqrt\"");
    assert_refused(evaluate("1\0 + 1").run::<i64>(), code, "zero byte");
    assert_refused(one().run::<f64>(), code, "\"rate\"");
    assert_refused(one().arg("rat", 1).run::<i64>(), code, "\"rat\"");
    assert_refused(one().arg("rate\0x", 1).run::<i64>(), code, "zero byte");
    assert_refused(one().arg("rate", 1).arg("rate", 2).run::<i64>(), code, "twice");
    assert_refused(one().arg("rate", 1).out(&mut a).out(&mut b).run::<()>(), code, "outs is 2");
    assert_refused(one().arg("rate", 1).shard([4], [0, 0]).run::<i64>(), code, "origin has 2");
    assert_refused(one().arg("rate", 1).shape([usize::MAX]).run::<i64>(), Code::Limit, "extent");
    Ok(())
}

#[test]
fn results_keep_the_stream_that_they_were_made_on() -> Outcome {
    let handle = |x: Tensor| x.stream().map(Stream::handle);
    for device in devices() {
        let (first, second) = (Stream::new(device)?, Stream::new(device)?);
        let x = Tensor::from_slice(&first, [2], &[1.0_f32, 2.0])?;
        let double = || evaluate("2 * x").arg("x", &x);
        assert_eq!(handle(double().run()?), Some(first.handle()));
        assert_eq!(handle(double().on(&second).run()?), Some(second.handle()));
        assert_eq!(double().on(&second).run::<Tensor<f32>>()?.to_vec()?, [2.0, 4.0]);

        let mut rng = Rng::new(&second, 1)?;
        let drawn = evaluate("normal(r)").rng("r", &mut rng).shape([2]).run()?;
        assert_eq!(handle(drawn), Some(second.handle()));
        // A generator's home does not bind a call that has tensors elsewhere.
        let host = Tensor::from_vec([1], vec![1.0_f32])?;
        let noisy = evaluate("x + normal(r)").arg("x", &host).rng("r", &mut rng).run()?;
        assert_eq!(handle(noisy), None);
    }
    Ok(())
}

#[test]
fn pinned_memory_is_computed_with_on_the_cpu() -> Outcome {
    let stream = Stream::new(any_gpu!())?;
    let x = Tensor::from_slice(stream.pinned(), [2], &[1, 0])?;
    let y: Tensor<i32> = evaluate("x + 1").arg("x", &x).run()?;
    assert_eq!((y.device(), y.to_vec()?), (cpu(), vec![2, 1]));
    assert_eq!(x.take(0, &x)?.to_vec()?, [0, 1]);
    Ok(())
}

#[test]
fn tensors_of_two_contexts_or_a_closed_one_are_refused() -> Outcome {
    let context = Context::create(cpu())?;
    let (x, y) = (Tensor::<f32>::zeros(&context, [1])?, Tensor::<f32>::zeros(cpu(), [1])?);
    let call = evaluate("x + y").arg("x", &x).arg("y", &y);
    assert_refused(call.describe(), Code::ContextMismatch, "move them");
    context.close()?;
    assert!(call.run::<f32>().is_err());
    Ok(())
}

#[test]
fn take_gathers_along_an_axis() -> Outcome {
    for device in devices() {
        let table = Tensor::from_slice(device, [2, 3], &[0_u8, 1, 2, 10, 11, 12])?;
        let columns = Tensor::from_slice(device, [1, 2], &[-1_i8, 0])?;
        let mut taken = table.take(1, &columns)?;
        assert_eq!((taken.shape(), taken.to_vec()?), (&[2, 1, 2][..], vec![2, 0, 12, 10]));
        table.view().reverse(0)?.take_into(1, &columns, &mut taken)?;
        assert_eq!(taken.to_vec()?, [12, 10, 2, 0]);
        let past = Tensor::from_slice(device, [1], &[2])?;
        assert_refused(table.take(0, &past), Code::OutOfRange, "index 2");
        assert_refused(table.take(2, &past), Code::OutOfRange, "axis");
    }
    Ok(())
}
