cpu_rng(seed = 42; options...) = DavitRNG(seed; device = CPU, options...)

"What C gives for a flat draw of `count` elements, with no Julia in between."
function c_draw(draw, T, count, parameters...)
    tensor = API.tensor_create(CPU, 0, Davit.dtype(T), (count,), nothing)
    draw(API.rng_create(CPU, 42, 0), tensor, parameters..., nothing, nothing)
    values = Vector{T}(undef, count)
    API.tensor_read(tensor, values, nothing)
    return values
end

host_case("the words are Philox's") do
    rng = cpu_rng(0)
    @test [rand(rng, UInt32) for _ in 1:4] == [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]
    # C++26 requires this of std::philox4x32.
    @test rand(seek(cpu_rng(20111115), 9999), UInt32) == 1955073260
end

device_case("vec of a draw is C's flat draw"; kernels = true) do device
    flat(draw, arguments...) = vec(Array(draw(DavitRNG(42), arguments..., 3, 5, 7)))
    @test flat(rand) == c_draw(API.rng_uniform, Float64, 105, 0, 1)
    @test flat(rand, Float16) == c_draw(API.rng_uniform, Float16, 105, 0, 1)
    @test flat(randn, Float32) == c_draw(API.rng_normal, Float32, 105, 0, 1)
    @test flat(randn) == c_draw(API.rng_normal, Float64, 105, 0, 1)
    @test flat(rand, Int8) == c_draw(API.rng_bits, Int8, 105)
    @test flat(rand, Bool) == c_draw(API.rng_bernoulli, Bool, 105, 0.5)
    @test flat(rand, -3:9) == c_draw(API.rng_integers, Int64, 105, -3, 9)
    @test reinterpret(Float32, flat(rand, ComplexF32)) ==
          c_draw(API.rng_uniform, Float32, 210, 0, 1)
    x = DavitArray{Float32}(undef, 5, 3)
    @test vec(Array(Davit.uniform!(DavitRNG(42), x; low = -2, high = 3))) ==
          c_draw(API.rng_uniform, Float32, 15, -2, 3)
    Davit.normal!(DavitRNG(42), x'; mean = 1, std = 2)
    @test vec(Array(x)') == c_draw(API.rng_normal, Float32, 15, 1, 2)
    @test rand!(Xoshiro(1), x) == rand!(Xoshiro(1), Array(x))
    @test randn!(MersenneTwister(1), x) == randn!(MersenneTwister(1), Array(x))
    @test rand!(DavitRNG(42), x, [1, 5]) == rand!(cpu_rng(), Array(x), [1, 5])
end

device_case("the home decides what kind of array a draw makes") do device
    rng = DavitRNG(1)
    A = device == CPU ? Array : DavitArray
    @test rand(rng, 2, 3) isa A{Float64,2} && randn(rng, Float32, (2,)) isa A{Float32,1}
    @test rand(rng, 1:6, 2) isa A{Int,1} && rand(rng, ["a"], 2) == ["a", "a"]
    @test get_device(rng) == get_device(copy(rng)) == get_device(Davit.derive(rng, 0)) == device
    @test Davit.randn(2, 2) isa DavitMatrix{Float32} && get_device(Davit.rand(Int8, 2)) == device
    @test rand(DavitRNG(42)) == rand(cpu_rng())
end

case("a generator that was given no device makes Arrays, and follows any") do
    @test rand(DavitRNG(1), 3) isa Vector && randn(Davit.derive(DavitRNG(), 1), 2, 2) isa Matrix
    @test [5, 6, 7][rand(copy(DavitRNG(1)), 1:3, 2)] isa Vector
    @test sprand(DavitRNG(1), 10, 0.3) == sprand(cpu_rng(1), 10, 0.3)
    x = Davit.evaluate("uniform(rng)"; rng = DavitRNG(1), size = 2)
    @test get_device(x) == get_device((x, DavitRNG(1))) == Davit.device()
end

host_case("scalar draws are the array draws, across blocks") do
    kinds = [
        [(rand, T) for T in (Bool, Int8, UInt16, Int32, UInt64)]
        [(rand, T) for T in (Float16, Float32, Float64, ComplexF64)]
        [(randn, T) for T in (Float16, Float32, Float64, ComplexF32)]
        [(randexp, T) for T in (Float16, Float32, Float64)]
        [(rand, range) for range in (1:6, Int8(-128):Int8(127), 0x00:typemax(UInt64))]
        # These are retried about half of the time.
        [(rand, range) for range in (0x00000000:0x80000000, -2^62:2^62)]
    ]
    for (draw, kind) in kinds
        one, many = seek(cpu_rng(), 3), seek(cpu_rng(), 3)
        # More than an array would take from the same blocks.
        count = kind in (Float32, Float64) ? 2100 : Davit.MOST_DRAWN_FROM_BLOCKS + 1
        @test [draw(one, kind) for _ in 1:count] == draw(many, kind, count)
        @test position(one) == position(many)
    end
end

host_case("any mix of scalars, arrays, copies, seeds and saves stays on the stream") do
    ours, arrays_only, choices = cpu_rng(), cpu_rng(), Xoshiro(5)
    kinds = ((rand, UInt8), (rand, Float64), (randn, Float32), (randn, Float64), (rand, 1:6))
    agreements = map(1:600) do step
        draw, kind = rand(choices, kinds)
        action = rand(choices, 1:20)
        action == 1 && (ours = copy(ours))
        action == 2 && (ours = Davit.load_rng(Davit.save_rng(ours); device = CPU))
        action == 3 && foreach(rng -> Random.seed!(rng, step % 3), (ours, arrays_only))
        action == 4 && foreach(rng -> skip(rng, 2047), (ours, arrays_only))
        action == 5 && foreach(rng -> seek(rng, position(rng) ÷ 2), (ours, arrays_only))
        action == 6 && copy!(ours, deepcopy(ours))
        count = action > 17 ? 3 : 1
        values = count == 1 ? [draw(ours, kind)] : draw(ours, kind, count)
        # Only the library fills a DavitArray.
        out = Davit.wrap(similar(values))
        values == (draw == rand ? rand!(arrays_only, out, kind) : randn!(arrays_only, out)) &&
            ours == arrays_only
    end
    @test all(agreements)
end

host_case("scalar draws are buffered") do
    rng = cpu_rng()
    foreach(_ -> rand(rng), 1:100)
    @test API.rng_get_state(rng.handle).position == Davit.WORDS_SET_ASIDE
    @test API.rng_get_state(rng).position == position(rng) == 200
end

host_case("Random's functions work with it") do
    rng = cpu_rng()
    @test sort(shuffle(rng, 1:50)) == 1:50 != shuffle(rng, 1:50)
    @test isperm(randperm(rng, 20)) && length(randstring(rng, 12)) == 12
    @test 0.8 < sum(randexp(rng, 500)) / 500 < 1.2
    @test 400 < count(bitrand(rng, 1000)) < 600
    @test rand(rng, 0:5:100) % 5 == 0 && 0 <= rand(rng, big(0):big(10)^30) <= big(10)^30
    @test rand(cpu_rng(), UInt128) == only(reinterpret(UInt128, rand(cpu_rng(), UInt64, 2)))
    @test_throws "empty" rand(rng, 1:0)
    @test Random.seed!(cpu_rng(; sequence = 9), -1) == cpu_rng(typemax(UInt64); sequence = 9)
    @test Random.seed!(rng, UInt32[1, 2]) == cpu_rng([1, 2]) && position(rng) == 0
    @test allunique(rand.(cpu_rng.(([1, 2], [2, 1], [1, 2, 0], [1], 1, Int[], "text"))))
    @test_throws "64 bits" Random.seed!(rng, big(2)^64)
    @test Random.seed!(copy(rng)) != Random.seed!(copy(rng), nothing)
    @test DavitRNG(; device = CPU) != DavitRNG(; device = CPU)
end

host_case("a generator that Davit 1.0 serialized draws what it did there") do
    stored = "374a4c1804000000341001084461766974524e471f0b3a34ef88c998a5a97c43378c88c20faa0105" *
        "44617669744415312800000044524e470100000007000000000000000000000000000000090000000000" *
        "00005faaed2ba14522e0"
    rng = deserialize(IOBuffer(hex2bytes(stored)))
    @test Array(rand(rng, UInt32, 2)) == [0x0229fbb4, 0xcec27c6a]
    @test (randn(rng), rand(rng)) == (-0.09084672286060919, 0.13902518878406256)
    @test Array(rand(rng, 1:6, 3)) == [6, 4, 3]
    @test (rand(rng, 1:1000), rand(rng, Bool)) == (720, false)
end

host_case("a state is saved, and its end is an error") do
    rng = cpu_rng(; sequence = 3)
    rand(rng, Float32)
    @test Davit.rng_state(rng) == (seed = 42, sequence = 3, position = 1)
    @test repr(rng) == "DavitRNG(42; sequence = 3, device = CPUDevice()) at position 1"
    buffer = IOBuffer()
    serialize(buffer, rng)
    @test deserialize(seekstart(buffer)) == rng
    @test Davit.derive(rng, 1) == Davit.derive(cpu_rng(; sequence = 3), 1) != Davit.derive(rng, 2)
    @test code_of(() -> Davit.load_rng(Davit.save_rng(rng)[1:end-1])) == :invalid_argument
    last_words = rand(seek(rng, typemax(UInt64) - 7), UInt32, 7)
    seek(rng, typemax(UInt64) - 7)
    @test [rand(rng, UInt32) for _ in 1:7] == last_words
    @test code_of(() -> rand(rng, UInt32)) == :out_of_range
end

device_case("the default generator is one stream for all who hold it"; kernels = true) do device
    Davit.seed!(11)
    expected = Array(rand(copy(Davit.default_device_rng(device)), Float32, 5))
    one, other = Davit.default_device_rng(device), Davit.default_device_rng(device)
    drawn = [rand(one, Float32); rand(other, Float32); Array(Davit.rand(2)); rand(one, Float32)]
    @test drawn == expected
    same, x = copy(one), DavitArray{Float32}(undef, 2, 3)
    @test Array(rand!(x')) == rand(same, Float32, 3, 2)
    @test Array(randn!(x')) == randn(same, Float32, 3, 2)
end

device_case("a shard is its block of the whole draw"; kernels = true) do device
    whole, part = DavitRNG(42), DavitRNG(42)
    block = Davit.normal!(part, DavitArray{Float32}(undef, 2, 3); shard = ((5, 7), (4, 2)))
    @test block == Array(randn(whole, Float32, 5, 7))[4:5, 2:4]
    @test part == whole
    @test code_of(() -> Davit.normal!(part, block; shard = ((5, 7), (5, 2)))) == :out_of_range
    @test_throws DimensionMismatch Davit.normal!(part, block; shard = ((5, 7), (1,)))
end
