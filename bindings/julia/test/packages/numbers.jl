const D = Distributions

const LAWS = (
    D.Normal(1, 2), D.Uniform(-1, 3), D.Exponential(2), D.LogNormal(0.5, 0.25), D.Gamma(2.5, 3),
    D.Beta(2, 5), D.Chisq(3), D.TDist(9), D.Laplace(1, 2), D.Gumbel(1, 2), D.Logistic(1, 2),
    D.Weibull(2, 3), D.Bernoulli(0.3), D.Poisson(4), D.Binomial(20, 0.3), D.Geometric(0.25),
    D.DiscreteUniform(2, 7), D.Categorical([0.2, 0, 0.8]), D.Cauchy(1, 2),
    D.truncated(D.Normal(1, 2); lower = 0),
)

host_case("each law that the library has is the one that Distributions means") do
    count = 20_000
    for law in LAWS
        values = rand(DavitRNG(1), law, count)
        @test values isa Vector{typeof(rand(law))}
        if law isa Union{D.Cauchy,D.Truncated}
            @test D.cdf.(law, quantile(values, [0.25, 0.75])) ≈ [0.25, 0.75] atol = 0.015
        else
            @test abs(mean(values) - mean(law)) < 4 * std(law) / √count
            @test std(values) ≈ std(law) rtol = 0.05
        end
    end
    shares = rand(DavitRNG(1), D.Dirichlet([1, 3]), count)
    @test mean(shares; dims = 2) ≈ [0.25, 0.75] atol = 0.01
    @test rand(DavitRNG(1), D.Gamma(2.5, 3), 4) ==
          Davit.draw!(DavitRNG(1), zeros(4), :gamma, 2.5, 3)
    @test rand!(DavitRNG(1), D.Poisson(4), zeros(5)) == rand(DavitRNG(1), D.Poisson(4), 5)
    @test rand(DavitRNG(1), D.Gamma(2)) > 0
    @test length(rand(DavitRNG(1), D.MvNormal([0.0, 0], I))) == 2
end

gpu_case("a law has the same bits on a GPU"; kernels = true) do gpu
    for law in LAWS
        values = rand(DavitRNG(1; device = gpu), law, 2, 3)
        @test values isa DavitMatrix && Array(values) == rand(DavitRNG(1), law, 2, 3)
    end
end

device_case("any law and any generator fill a DavitArray") do device
    x = DavitArray{Float32}(undef, 5)
    ours, other = DavitRNG(1), Xoshiro(1)
    for (rng, law) in ((ours, D.Gamma(2)), (ours, D.Pareto()), (other, D.Normal()))
        @test rand!(copy(rng), law, x) === x == rand!(copy(rng), law, zeros(Float32, 5))
    end
    twin = copy(Davit.default_device_rng(device))
    @test rand!(D.Beta(2, 2), x) == rand!(twin, D.Beta(2, 2), zeros(Float32, 5))
end

device_case("static arrays are drawn, and are elements that broadcasts take") do device
    S = StaticArrays.SVector{2,Float32}
    points = rand(DavitRNG(1), S, 3)
    @test points isa Vector{S} && randn(DavitRNG(1), S, 2) isa Vector{S}
    x = DavitArray(points)
    @test (p -> 2p + p).(x)::DavitVector{S} == 3 .* points && sum.(x) == sum.(points)
    @test DavitArray([1, 2]) .* S(2, 3) == [2, 6]
end

device_case("BFloat16s' type is the library's bfloat16"; kernels = true) do device
    B = BFloat16s.BFloat16
    a = B[1, 2.5, -300]
    exported = Davit.from_dlpack(Davit.to_dlpack(a))
    @test eltype(exported) == Davit.BFloat16 && Array{Float32}(exported) == a
    x = DavitArray(a)
    @test (x .* x .+ B(0.1))::DavitVector{B} == a .* a .+ B(0.1) && DavitArray{Float64}(x) == a
    @test eltype(Davit.with_eltype(device, B)([1.0])) == B
    for draw in (rand, randn, randexp)
        rng = DavitRNG(1)
        @test [draw(rng, B) for _ in 1:9] == Array(draw(DavitRNG(1), B, 9))
    end
end

device_case("SpecialFunctions' error functions are traced") do device
    S, x = SpecialFunctions, DavitArray([0.5])
    values = only(Array((v -> (S.erf(v), S.erfc(v), S.erfinv(S.erf(v)), S.loggamma(v))).(x)))
    @test all(values .≈ (0.5204998778130465, 0.4795001221869535, 0.5, log(π) / 2))
    @test isnan.(S.loggamma.(DavitArray([-0.5, -1.5]))) == [true, false]
end
