use crate::support::*;
use davit::{Axes, Code, Expr, Scalar, Stream, Tensor};

fn values<T: Scalar>(expr: Expr<'_, T>) -> Vec<T> {
    expr.eval().and_then(|tensor| tensor.to_vec()).unwrap()
}

#[test]
fn float_operators_round_as_rust_does() -> Outcome {
    let (left, right) = ([0.1_f32, -7.5, 3e10], [3.0_f32, 0.7, -1e-3]);
    for device in devices() {
        let a = Tensor::from_slice(device, [3], &left)?;
        let b = Tensor::from_slice(device, [3], &right)?;
        let expected = [0, 1, 2].map(|i| 1.0 - (-left[i] * 0.3 + right[i]) / (left[i] - right[i]));
        assert_eq!(values(1.0 - (-&a * 0.3 + &b.view()) / (&a - &*b)), expected);
    }
    Ok(())
}

#[test]
fn integer_and_bool_operators_mean_what_they_do_in_rust() -> Outcome {
    let numbers = [-100_i8, 5, 127];
    for device in devices() {
        let x = Tensor::from_slice(device, [3], &numbers)?;
        let expected = numbers.map(|x| (x.wrapping_mul(3) >> 1 ^ !x << 2 | 1) & 0x77);
        assert_eq!(values(((&x * 3) >> 1 ^ !&x << 2 | 1) & 0x77), expected);
        assert_eq!(values(!x.gt(0) ^ x.eq(5) | false), [true, true, false]);
        assert_eq!(values(x.div_floor(7) * 10 + x.rem_floor(7)), [-145_i16 as i8, 5, -75]);
    }
    Ok(())
}

#[test]
fn each_method_is_the_function_of_its_name() -> Outcome {
    let x = Tensor::from_vec([1], vec![0.625_f64])?;
    macro_rules! as_in_rust {
        ($($name:ident($($argument:expr),*)),*) => {$(
            let (ours, theirs) = (x.$name($($argument),*).item()?, 0.625_f64.$name($($argument),*));
            assert!((ours - theirs).abs() < 1e-14, "{}: {ours}", stringify!($name));
        )*};
    }
    as_in_rust!(
        abs(),
        floor(),
        ceil(),
        trunc(),
        round_ties_even(),
        sqrt(),
        exp(),
        exp2(),
        exp_m1()
    );
    as_in_rust!(ln(), log2(), log10(), ln_1p(), sin(), cos(), tan(), asin(), acos(), atan());
    as_in_rust!(sinh(), cosh(), tanh(), atan2(2.0), hypot(2.0), mul_add(2.0, 3.0), clamp(0.7, 0.8));
    let others = [x.erf(), x.erfc(), x.erfinv().erf(), x.ln_gamma(), x.pow(3.0), (-&x).sign()];
    let known = [0.623_240_882, 0.376_759_118, 0.625, 0.360_829_495, 0.244_140_625, -1.0];
    for (expr, known) in others.into_iter().zip(known) {
        assert!((expr.item()? - known).abs() < 1e-8, "{expr:?}");
    }
    assert_eq!((x.minimum(0.5).item()?, x.maximum(0.5).item()?), (0.5, 0.625));

    let y = Tensor::from_vec([4], vec![0.0, 1.0, f32::INFINITY, f32::NAN])?;
    let bits = |mask: Expr<'_, bool>| values(mask.select(1_u8, 0));
    let compared = [y.lt(1.0), y.le(1.0), y.ge(1.0), y.ne(1.0)].map(bits);
    assert_eq!(compared, [[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 1, 1]]);
    let classes = [y.is_finite(), y.is_infinite(), y.is_nan()].map(bits);
    assert_eq!(classes, [[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]);
    Ok(())
}

#[test]
fn reductions_cover_the_axes_asked_for() -> Outcome {
    for device in devices() {
        let x = Tensor::from_slice(device, [2, 3], &[200_u8, 100, 0, 1, 3, 2])?;
        assert_eq!((x.sum(..).item()?, x.sum([1, 0]).item()?), (306_u64, 306));
        assert_eq!((values(x.min(0)), values(x.max(1))), (vec![1, 3, 0], vec![200, 3]));
        assert_eq!((x.argmin(..).item()?, values(x.argmax(1))), (2, vec![0, 1]));
        assert_eq!(x.sum(Axes::keep(1)).eval()?.shape(), [2, 1]);
        assert_eq!(x.sum([0; 0]).eval()?.shape(), [2, 3]);
        assert_eq!((values(x.max(-1)), values(x.argmax(x.rank() - 1))), (vec![200, 3], vec![0, 1]));
        assert_eq!(x.sum(Axes::keep([-2])).eval()?.shape(), [1, 3]);
        assert_refused(x.sum(-3).eval(), Code::OutOfRange, "axis is -3");
        assert_eq!(values(x.gt(0).all(1) ^ x.gt(9).any(1)), [true, true]);
        let real = || x.expr().cast::<f64>();
        assert_eq!(values(real().mean(1)), [100.0, 2.0]);
        assert_eq!(values(real().var(1, 1) + real().std(1, 1)), [10_100.0, 2.0]);

        let far_apart = Tensor::from_slice(device, [3], &[1e30_f32, 1.0, -1e30])?;
        assert_eq!(far_apart.sum(..).item()?, 1.0);
    }
    Ok(())
}

#[test]
fn tensors_are_updated_in_place() -> Outcome {
    for device in devices() {
        let mut x = Tensor::from_slice(Stream::new(device)?, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
        let (row, address) = (Tensor::from_slice(device, [2], &[10.0, 20.0])?, x.address());
        x += &row * 2.0;
        let mut first = x.view_mut().index(0, 0)?;
        first /= 21.0;
        x.update(|x| x.clone() - x.min(0))?;
        assert_eq!((x.to_vec()?, x.address()), (vec![0.0, 0.0, 22.0, 42.0], address));
        x.assign(-&row)?;
        assert_eq!(x.to_vec()?, [-10.0, -20.0, -10.0, -20.0]);
    }
    Ok(())
}

#[test]
fn errors_name_the_cause_and_no_place_in_a_text() -> Outcome {
    let (mut x, y) = (Tensor::<f32>::zeros(cpu(), [2])?, Tensor::<f32>::zeros(cpu(), [3])?);
    for error in [(&x + &y).eval().unwrap_err(), x.assign(&y).unwrap_err()] {
        assert!(error.message().contains("(3,)") && !error.message().contains("line"), "{error}");
    }
    assert_refused(x.sum(1).eval(), Code::OutOfRange, "axis");
    let update = std::panic::AssertUnwindSafe(|| x += &y);
    assert!(std::panic::catch_unwind(update).is_err());
    Ok(())
}

#[test]
fn the_tensor_being_updated_is_not_mistaken_for_another() -> Outcome {
    let (mut x, mut y) = (Tensor::from_vec([1], vec![1])?, Tensor::from_vec([1], vec![10])?);
    x.update(|x| {
        assert_refused(y.update(|y| y + x.clone()), Code::InvalidArgument, "closure");
        assert_refused(x.item(), Code::InvalidArgument, "closure");
        x + 1
    })?;
    assert_eq!((x.item()?, y.item()?), (2, 10));
    Ok(())
}

#[test]
fn long_expressions_work_or_meet_a_limit() -> Outcome {
    let x = Tensor::from_vec([1], vec![1_i64])?;
    let chain = |length| (0..length).fold(x.expr(), |sum, _| sum + &x);
    assert_eq!(chain(1000).item()?, 1001);
    assert_refused(chain(50_000).item(), Code::Limit, "");
    Ok(())
}

#[test]
fn clones_share_their_work_and_their_arguments() -> Outcome {
    for device in devices() {
        let x = Tensor::from_slice(device, [1], &[0.3_f64])?;
        let (mut logistic, mut root) = (x.expr(), x.expr());
        let mut expected = (0.3, 0.3);
        for _ in 0..100 {
            logistic = 3.7 * logistic.clone() * (1.0 - logistic);
            root = 0.5 * (root.clone() + x.view() / root);
            expected =
                (3.7 * expected.0 * (1.0 - expected.0), 0.5 * (expected.1 + 0.3 / expected.1));
        }
        assert_eq!((logistic.item()?, root.item()?), expected);
        assert_eq!(format!("{root:?}").matches("Tensor").count(), 1);
    }
    Ok(())
}

#[test]
fn operands_may_be_moved_in() -> Outcome {
    let new = |value: f32| Tensor::from_vec([1], vec![value]);
    let mut x = new(3.0)?;
    let owner: Expr<'static, f32> = new(1.0)? * 2.0 + (1.0 - new(5.0)?) * -new(2.0)?;
    let borrower = (new(1.0)? + &x) * (&x + new(4.0)?) - (new(8.0)? / new(2.0)? + owner.clone());
    assert_eq!((owner.item()?, borrower.item()?), (10.0, 14.0));
    // The borrow ends with the expression's last use.
    x += new(1.0)?;
    assert_eq!((x.view().reverse(0)? * 2.0).item()?, 8.0);
    Ok(())
}

#[cfg(feature = "half")]
#[test]
fn half_floats_are_rounded_only_by_a_cast_or_at_the_end() -> Outcome {
    let [one, large] = [1.0, 2048.0].map(half::f16::from_f32);
    let x = Tensor::from_vec([1], vec![large])?;
    assert_eq!((&x + one - large).item()?, one);
    assert_eq!(((&x + one).cast::<half::f16>() - large).item()?, half::f16::ZERO);
    Ok(())
}

#[cfg(feature = "half")]
#[test]
fn half_floats_keep_their_type() -> Outcome {
    let number = half::bf16::from_f32;
    let x = Tensor::from_vec([2], vec![number(1.5), number(2.0)])?;
    assert_eq!((number(2.0) * &x).sum(..).item()?, number(7.0));
    Ok(())
}
