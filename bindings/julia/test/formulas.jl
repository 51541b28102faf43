device_case("a text runs with named arguments, wherever they lie") do device
    x = DavitArray(Float32[1 2; 3 4])
    result = Davit.evaluate("σ * x + shift"; x, σ = 0.5, shift = Float32[10, 20])
    @test result isa DavitMatrix{Float32} && get_device(result) == device
    @test result == [10.5 11; 21.5 22]
    # The last axis of a text is Julia's first.
    total, columns = Davit.evaluate("sum(x), max(x, axis=-1)"; x)
    @test total[] == 10 && columns == [3, 4]
    @test eltype(Davit.evaluate("n * m"; n = Int8(2), m = 3)) == Int8
    @test Davit.evaluate("size + out", Dict("size" => 1, :out => 2, "unused" => 3))[] == 3
    @test Davit.evaluate("a - b", (; a = 1, b = 2); b = 1 // 2)[] == 0.5
    host = zeros(2, 2)
    @test Davit.evaluate("x + 1"; x, out = host) === host == [2 3; 4 5]
    @test get_device(Davit.evaluate("x"; x, device = CPU)) == CPU
    both = Davit.evaluate("-x, 2 * x"; x, out = (x, nothing))
    @test both[1] === x == [-1 -2; -3 -4] && both[2] == [2 4; 6 8]
end

device_case("a formula loops, and draws what the generator's own calls do") do device
    formula = Davit.Formula("s = 0; for k in range(n) { s = s + normal(rng) }; s")
    rng, twin = DavitRNG(3), DavitRNG(3; device = CPU)
    @test formula.arguments == [:n, :rng] && rand(rng) == rand(twin)
    @test Davit.describe_results(formula; n = 2, rng, size = (3, 2)) ==
          [(; eltype = Float32, size = (3, 2), device)]
    steps = [randn(twin, Float32, 3, 2) for _ in 1:2]
    @test formula(; n = 2, rng, size = (3, 2)) == sum(steps)
    @test formula(; n = 1, rng, size = 2, shard = ((5,), (3,))) == randn(twin, Float32, 5)[3:4]
    @test rng == twin
    buffer = IOBuffer()
    serialize(buffer, formula)
    @test deserialize(seekstart(buffer)).text == formula.text
end

host_case("a mistake in a formula or its arguments is named") do
    @test_throws r"line 2, column 1.*sqrt" Davit.Formula("y = 1\nsqtr(y)")
    @test_throws r"\bb\b" Davit.evaluate("a + b"; a = 1)
    @test_throws r"\bc\b" Davit.evaluate("a"; a = 1, c = 2)
    @test_throws "a is a String" Davit.evaluate("a"; a = "1")
end

device_case("every distribution of the library's table is drawn, as C draws it") do device
    rows = Davit.distributions()
    @test rows[findfirst(row -> row.name == :gamma, rows)].parameters == (a = nothing, scale = 1)
    samples = (; a = 2.5, b = 2, df = 3, high = 4, low = 1, n = 6, p = 0.3, rate = 4)
    for (; name, eltype, parameters) in rows
        needed = filter(key -> parameters[key] === nothing, keys(parameters))
        name != :sobol && all(in(keys(samples)), needed) || continue
        # These have kernels of their own, which the stand-in does not run.
        IS_STAND_IN && name in (:bits, :uniform, :normal, :integers, :bernoulli) && continue
        ours = Davit.draw(DavitRNG(5), name, 2, 3; samples[needed]...)
        text = "$name($(join(["rng"; ["$key=$key" for key in needed]], ", ")))"
        theirs = Davit.evaluate(text, samples; rng = DavitRNG(5), size = (2, 3), device = CPU)
        @test ours isa DavitMatrix{eltype} && get_device(ours) == device
        @test Array(ours) == Array(theirs) .+ (name == :permutation)
    end
end

device_case("parameters may be arrays, and indices count from 1") do device
    rng = DavitRNG(5)
    @test Davit.draw(rng, :binomial; n = [3, 4], p = DavitArray([0.0 1.0])) == [0 3; 0 4]
    @test Davit.draw(rng, :categorical; weights = [0 1; 0 0; 5 0]) == [3, 1]
    @test sum(Davit.draw(rng, :dirichlet, Float64, 3, 2; alpha = [1, 2, 3]); dims = 1) ≈ [1 1]
    @test Davit.draw(rng, :sobol, 2, 2; scramble = false) == [0 0.5; 0 0.5]
    whole = Davit.draw!(copy(rng), zeros(4), :gamma, 2; scale = 3)
    @test Davit.draw(rng, :gamma, Float64, 2; a = 2, scale = 3, shard = ((4,), (3,))) == whole[3:4]
    before = position(rng)
    @test_throws r"gama.*gamma" Davit.draw(rng, :gama, 2; a = 1)
    @test code_of(() -> Davit.draw(rng, :gamma, 2; a = -1)) == :invalid_argument
    @test position(rng) == before
end

device_case("permutations and shuffles are the library's") do device
    text = "permutation(rng, 9) + 1"
    order = Array(Davit.evaluate(text; rng = DavitRNG(2), size = 9, device = CPU))
    @test isperm(order) && randperm(DavitRNG(2), 9) == order
    @test randperm(DavitRNG(2), Int8(9)) isa (device == CPU ? Vector{Int8} : DavitVector{Int8})
    @test shuffle(DavitRNG(2), 11:19) == shuffle(DavitRNG(2), DavitArray(11:19)) == order .+ 10
    @test shuffle!(DavitRNG(2), string.(1:9)) == string.(order) && isempty(randperm(DavitRNG(2), 0))
    @test shuffle(Xoshiro(1), DavitArray(1:9)) == shuffle(Xoshiro(1), 1:9)
end
