use crate::support::*;
use davit::checked::Api;
use davit::random::*;
use davit::{Code, Dtype, Rng, Tensor, Untyped, evaluate};
use std::collections::BTreeSet;

#[test]
fn every_distribution_of_the_library_has_a_type_with_its_parameters() -> Outcome {
    let mut covered = BTreeSet::from(["bits", "uniform", "normal", "integers", "bernoulli"]);
    covered.extend(["permutation", "categorical", "categorical_logits", "dirichlet", "sobol"]);
    let cases: [(&dyn Distribution<Untyped>, &str); 15] = [
        (&Exponential::new(2.0), "exponential(r, scale=2)"),
        (&LogNormal::new(1.0, 2.0), "lognormal(r, mean=1, sigma=2)"),
        (&TruncatedNormal::new(1.0, 4.0, 2.0, 3.0), "truncated_normal(r, 1, 4, mean=2, std=3)"),
        (&Gamma::new(2.0, 3.0), "gamma(r, a=2, scale=3)"),
        (&Beta::new(2.0, 3.0), "beta(r, a=2, b=3)"),
        (&ChiSquared::new(3.0), "chisquare(r, df=3)"),
        (&StudentT::new(3.0), "standard_t(r, df=3)"),
        (&Cauchy::new(2.0, 3.0), "cauchy(r, loc=2, scale=3)"),
        (&Laplace::new(2.0, 3.0), "laplace(r, loc=2, scale=3)"),
        (&Gumbel::new(2.0, 3.0), "gumbel(r, loc=2, scale=3)"),
        (&Weibull::new(2.0), "weibull(r, a=2)"),
        (&Logistic::new(2.0, 3.0), "logistic(r, loc=2, scale=3)"),
        (&Poisson::new(30.0), "poisson(r, rate=30)"),
        (&Binomial::new(50, 0.25), "binomial(r, n=50, p=0.25)"),
        (&Geometric::new(0.25), "geometric(r, p=0.25)"),
    ];
    for (distribution, text) in cases {
        covered.extend(text.split('(').next());
        let expected: Tensor =
            evaluate(text).rng("r", &mut Rng::new(cpu(), 4)?).shape([9]).run()?;
        for device in devices() {
            let mut drawn = Tensor::zeros_of(device, expected.dtype(), [9])?;
            Rng::new(device, 4)?.fill(distribution, &mut drawn)?;
            assert_eq!(drawn.to_bytes()?, expected.to_bytes()?, "{text} on {device}");
        }
    }
    let api = unsafe { Api::load() }?;
    let known = (0..).map_while(|index| api.distribution_get_info(index).ok());
    assert_eq!(Vec::from_iter(covered), Vec::from_iter(BTreeSet::from_iter(known.map(|d| d.name))));
    Ok(())
}

#[test]
fn parameters_may_be_tensors() -> Outcome {
    for device in devices() {
        let means = Tensor::from_slice(device, [2], &[-5.0_f32, 7.0])?;
        let normal = Named::new("normal").arg("std", 0).arg("mean", &means);
        let drawn: Tensor<f32> = Rng::new(device, 1)?.tensor(&normal, [2, 2])?;
        assert_eq!(drawn.to_vec()?, [-5.0, 7.0, -5.0, 7.0]);
    }
    Ok(())
}

#[test]
fn a_permutation_comes_whole_or_in_shards() -> Outcome {
    let order = Rng::new(cpu(), 2)?.permutation::<i32>(100)?.to_vec()?;
    assert!(!order.is_sorted() && BTreeSet::from_iter(order.clone()).into_iter().eq(0..100));
    for device in devices() {
        let mut part = Tensor::<i32>::zeros(device, [10])?;
        Rng::new(device, 2)?.fill_shard(Permutation::new(100), &mut part, [100], [40])?;
        assert_eq!(part.to_vec()?, order[40..50]);
        assert_eq!(Rng::new(device, 2)?.sample::<i32>(Permutation::new(100))?, order[0]);
    }
    Ok(())
}

#[test]
fn a_shuffled_copy_follows_a_permutation() -> Outcome {
    let table = Tensor::from_vec([2, 10], (0..20).collect())?;
    let expected = table.take(1, &*Rng::new(cpu(), 2)?.permutation::<i64>(10)?)?.to_vec()?;
    for device in devices() {
        for table in [table.to(device)?, table.to(davit::Place::pinned(&device))?] {
            let mut rng = Rng::new(cpu(), 2)?;
            assert_refused(rng.shuffled(&table, 2), Code::OutOfRange, "axis is 2");
            assert_eq!(rng.shuffled(&table, 1)?.to_vec()?, expected);
        }
        let empty = Tensor::<u8>::zeros(device, [0, 3])?;
        assert_eq!(Rng::new(device, 2)?.shuffled(&empty, 0)?.shape(), [0, 3]);
    }
    Ok(())
}

#[test]
fn categories_and_mixtures_follow_their_weights() -> Outcome {
    for device in devices() {
        let mut rng = Rng::new(device, 3)?;
        let weights = Tensor::from_slice(device, [2, 3], &[0.0_f32, 0.0, 1.0, 0.0, 5.0, 0.0])?;
        assert_eq!(rng.tensor::<u8>(Categorical::new(&weights), [2])?.to_vec()?, [2, 1]);
        let logits = Tensor::from_slice(device, [2], &[f32::NEG_INFINITY, -3.0])?;
        assert_eq!(rng.sample::<i64>(Categorical::from_logits(&logits))?, 1);
        let rows: Tensor<f32> = rng.tensor(Dirichlet::new(&weights), [2, 3])?;
        assert_eq!(rows.to_vec()?, [0.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
    }
    Ok(())
}

#[test]
fn sobol_points_go_on_from_a_start() -> Outcome {
    for device in devices() {
        let rng = Rng::new(device, 3)?;
        let points = |sobol: Sobol, count| rng.clone().tensor::<f64>(sobol, [count, 2])?.to_vec();
        assert_eq!(points(Sobol::PLAIN.with_start(1), 2)?, [0.5, 0.5, 0.75, 0.25]);
        let scrambled = points(Sobol::SCRAMBLED, 4)?;
        assert!(scrambled[0] > 0.0 && scrambled[4..] == points(Sobol::SCRAMBLED.with_start(2), 2)?);
    }
    Ok(())
}

#[test]
fn a_refusal_names_its_cause_and_moves_nothing() -> Outcome {
    let (mut rng, code) = (Rng::new(cpu(), 1)?, Code::InvalidArgument);
    let mut bytes = Tensor::zeros_of(cpu(), Dtype::Uint8, [2])?;
    assert_refused(rng.sample::<f32>(Beta::new(1.0, -2.0)), code, "b is -2");
    assert_refused(rng.sample::<u64>(Binomial::new((1 << 53) + 1, 0.5)), code, "n is");
    assert_refused(rng.sample::<f32>(Named::new("gama").arg("a", 1)), code, "\"gamma\"");
    assert_refused(rng.sample::<f32>(Named::new("gamma").arg("k", 1)), code, "\"k\"");
    assert_refused(rng.fill(Poisson::new(1e6), &mut bytes), Code::OutOfRange, "uint8");
    assert!(rng.fill(Gamma::new(1.0, 1.0), &mut bytes).is_err());
    assert!(rng.permutation::<u8>(257).is_err());
    assert_eq!(rng.state()?.position, 0);
    Ok(())
}
