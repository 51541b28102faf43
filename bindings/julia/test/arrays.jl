struct Particle
    position::NTuple{3,Float32}
    kind::UInt8
end

device_case("a matrix crosses with its axes reversed and its bytes as they are") do device
    host = numbered(Int32, 2, 3)
    x = DavitArray(host)
    info = API.tensor_get_info(x)
    @test x isa DavitMatrix{Int32} && size(x) == (2, 3) && strides(x) == (1, 2)
    @test info.shape[1:2] == (3, 2) && info.strides[1:2] == (2, 1)
    bytes = Vector{Int32}(undef, 6)
    API.tensor_read(x, bytes, nothing)
    @test bytes == 1:6
    @test Array(x) isa Matrix{Int32} && Array(x) == host
    @test get_device(x) == device && get_device_type(x) == get_device_type(device)
    GC.@preserve x @test Davit.locate(pointer(x)) == (; device, memory = Davit.memory_kind(x))
end

device_case("every kind of element and size comes back") do device
    particles = [Particle((i, 2i, 3i), i) for i in 1:3]
    for host in (
        [true, false],
        Float16[1.5],
        [1 + 2.0im],
        [Int128(2)^100],
        particles,
        fill(7.5),
        zeros(2, 0, 3),
    )
        x = DavitArray(host)
        @test typeof(Array(x)) == typeof(host) && Array(x) == host
    end
    @test DavitArray(1:3) == [1, 2, 3] == convert(DavitVector{Int}, [1, 2, 3])
    @test DavitArray{Float32}([1 // 2]) == [0.5]
    @test_throws "isbits" DavitArray(["text"])
    @test_throws "does not convert" DavitArray{UInt32}(DavitArray(['a']))
    @test code_of(() -> DavitArray{Int}(undef, -1)) == :invalid_argument
    @test_throws "must be :default, :host" DavitArray{Int}(undef, 1; memory = :disk)
end

device_case("views have Base's sizes and strides, and share memory") do device
    host = numbered(Int32, 4, 5, 3)
    x = DavitArray(host)
    for indices in ((2:3, :, 2), (4:-2:1, 5, :), (1, 2, 3), (:, :, 1:2, 1), (5:17,), (3:2, :, :))
        ours, theirs = view(x, indices...), view(host, indices...)
        @test ours isa DavitArray && size(ours) == size(theirs)
        isempty(ours) && continue
        @test strides(ours) == strides(theirs)
        @test pointer(ours) - pointer(x) == pointer(theirs) - pointer(host)
    end
    @test_throws BoundsError view(x, 5, :, :)
    @test pointer(reshape(x, 20, :)) == pointer(x) && size(reshape(x, 20, :)) == (20, 3)
    @test_throws DimensionMismatch reshape(x, 7, 7)
    @test reinterpret(UInt8, x) == Array(reinterpret(UInt8, host))
    @test size(reinterpret(reshape, Int16, x)) == (2, 4, 5, 3)
    @test size(reinterpret(reshape, Int64, view(x, 1:2, :, :))) == (5, 3)
    @test code_of(() -> Davit.as_strided(x, (61,), (1,))) == :out_of_range
    @test code_of(() -> fill!(Davit.readonly(x), 0)) == :read_only
end

device_case("strided copies give what Base gives"; kernels = true) do device
    host = numbered(Int32, 4, 5)
    x = DavitArray(host)
    @test x[4:-1:1, 2:2:5] == host[4:-1:1, 2:2:5]
    @test Array(transpose(x)) == Array(x') == permutedims(x) == permutedims(host)
    @test DavitArray(view(host, 1:2:3, :)') == Array(view(host, 1:2:3, :)')
    @test DavitArray(view(host, [3, 1], :)) == DavitArray(view(x, [3, 1], :)) == host[[3, 1], :]
    @test x[:, [3, 1]] == host[:, [3, 1]]
    @test Array(vec(view(x, 1:3, :))) == vec(host[1:3, :])
    @test Array(Davit.broadcast_to(view(x, :, 1), (4, 2))) == host[:, [1, 1]]
    for array in (host, x)
        array[2:3, 1] = [70, 80]
        array[:, 4:5] .= [1, 2, 3, 4]
        array[1, :] .= 9
        view(array, 2:4, :)[2:5] = 21:24
        copyto!(view(array, 1:3, :), 3, [31, 32, 33], 2, 2)
        copyto!(array, 2, array, 1, 6)
    end
    @test x == host
    @test copyto!(zeros(Int32, 21), x) == [vec(host); 0]
    @test_throws BoundsError copyto!(x, zeros(21))
    @test_throws DimensionMismatch x[1:2, 1] = [1, 2, 3]
    @test copyto!(Matrix{Any}(undef, 4, 5), x) == host
end

device_case("Base's views of an array are written to as the array is") do device
    # A view that moves with its parent is remade like this.
    wrappers = (x -> SubArray(x, (2:3, 5:-2:1)), transpose, x -> PermutedDimsArray(x, (2, 1)))
    generator(x) = DavitRNG(1; device = get_device(x))
    writes = (
        x -> fill!(x, 7),
        x -> x .= 8,
        x -> x .= -numbered(Float64, size(x, 1)),
        x -> copyto!(x, -numbered(Float64, size(x)...)),
        x -> copyto!(x, Int32[-1, -2, -3]),
        x -> copyto!(x, 2, [-1.0, -2, -3], 2, 2),
        x -> rand!(generator(x), x),
        x -> randn!(generator(x), x),
        x -> rand!(generator(x), x, [-1, -5]),
        x -> rand!(MersenneTwister(1), x),
        x -> randn!(Xoshiro(1), x),
    )
    for wrapper in wrappers, write! in writes
        host = numbered(Float64, 4, 5)
        x = DavitArray(host)
        part = wrapper(x)
        @test write!(part) === part
        wrapper(host) .= write!(Array(wrapper(host)))
        IS_STAND_IN || @test x == host
    end
    x = Davit.zeros(Int32, 4)
    part = copyto!(SubArray(x, (2:3,)), DavitArray(Int32[5, 6]))
    @test x == [0, 5, 6, 0] && Davit.borrow(identity, part) == pointer(x) + 4
    @test Davit.context(part) == Davit.context(x)
end

device_case("conversions follow the library's rules"; kernels = true) do device
    x = DavitArray(Float32[NaN, Inf, -1, 300, 2.7])
    @test DavitArray{UInt8}(x) == [0, 255, 0, 255, 2]
    @test Float32.(Array(DavitArray{Davit.BFloat16}(x)))[3:5] == [-1, 300, 2.703125]
    @test code_of(() -> DavitArray{Float32}(DavitArray([1.0im]))) == :unsupported
    @test Davit.fill(2.5, 2, 2) == fill(2.5, 2, 2) && Davit.ones(Int8, (3,)) == [1, 1, 1]
    particle = Particle((1, 2, 3), 4)
    @test Array(Davit.fill(particle, 3)) == fill(particle, 3)
end

host_case("8-bit floats convert, as arrays, as numbers and in structures") do
    E4, E5 = Davit.element_type("float8_e4m3fn"), Davit.element_type("float8_e5m2")
    x = DavitArray{E4}(Davit.wrap([1, -2.1, 448]))
    @test reinterpret(UInt8, x) == [0x38, 0xc0, 0x7e]
    @test Array{Float32}(x) == [1, -2, 448] && x[2] == -2 && x[1] < x[3]
    @test repr(x[2]) == "float8_e4m3fn(-2.0)"
    @test E4(1 + 2.0^-4 + 2.0^-40) == 1.125 && isnan(E4(500)) && E5(x[3]) == x[3]
    @test all(isfinite, x) && isinf(E5(1e6)) && !isfinite(E4(500))
    @test Array{Float64}(fill!(x, 0.3)) == fill(0.3125, 3)
    moved = Davit.cpu_device(Float32)((; x, n = [1]))
    @test moved.x isa Vector{Float32} && moved.x == fill(0.3125, 3) && moved.n isa Vector{Int}
    @test reinterpret(UInt8, Davit.cpu_device(E5)(([-3.0],))[1]) == [0xc2]
    @test_throws "not opaque" Davit.dtype(Davit.Opaque{Davit.dtype(E4),1})
end

host_case("types that Julia lacks are carried, and never misread") do
    bytes = Davit.wrap(UInt8[0x38, 0x40])
    pairs = reinterpret(Davit.element_type("float4_e2m1fnx2"), bytes)
    @test repr(pairs[2]) == "float4_e2m1fnx2(0x40)"
    float4 = reinterpret(Davit.element_type("float4_e2m1fn"), bytes)
    @test length(float4) == 4 && reinterpret(UInt8, copy(float4)) == [0x38, 0x40]
    @test_throws "not whole bytes" Array(float4)
    @test_throws "not whole bytes" float4[1]
    # Through Float32 this would round twice, to 1.
    @test Davit.BFloat16(1 + 2.0^-8 + 2.0^-40) == 1 + 2.0^-7
end

host_case("wrapping shares memory both ways") do
    host = numbered(Float32, 2, 3)
    x = Davit.wrap(host)
    @test pointer(x) == pointer(host)
    x[2, 3] = 60
    host[1, 2] = 30
    @test host[2, 3] == 60 && x[1, 2] == 30 && sum(x) == sum(host) && x .+ 1 == host .+ 1
    @test strides(Davit.wrap(host')) == (2, 1) && Davit.wrap(host') == Array(host')
    @test strides(Davit.wrap(PermutedDimsArray(zeros(2, 3, 4), (3, 1, 2)))) == (6, 1, 2)
    @test pointer(Davit.wrap(reinterpret(UInt8, view(host, :, 2)))) == pointer(host, 3)
    @test_throws "cannot be shared" Davit.wrap(1:3)
    @test pointer(unsafe_wrap(Array, x)) == pointer(host)
    @test_throws "contiguous" unsafe_wrap(Array, view(x, 1, :))
    @test code_of(() -> unsafe_wrap(Array, Davit.readonly(x))) == :read_only
    @test unsafe_wrap(DavitArray, pointer(host), (3,); strides = (2,), owner = host) == host[1, :]
end

gpu_case("single elements of a GPU's memory must be asked for") do gpu
    x = DavitArray(numbered(Int32, 2, 3); device = gpu)
    @test_throws "scalar indexing" x[1]
    @test_throws "scalar indexing" cumsum(x; dims = 1)
    Davit.@allowscalar x[2, 2] = 40
    @test Davit.@allowscalar(x[4]) == 40
    @test_throws "scalar indexing" x[4]
    @test code_of(() -> unsafe_wrap(Array, x)) == :unsupported
    @test Davit.borrow(address -> Array(unsafe_wrap(DavitArray, address, (2,))), x) == [1, 2]
end

host_case("pinned and managed memory on the CPU are host memory") do
    for memory in (:pinned, :managed)
        x = DavitArray(Int32[1, 2, 3]; device = CPU, memory)
        @test Davit.memory_kind(x) == :host && x[2] == 2
        @test Davit.copy_async!(similar(x), x) == [1, 2, 3]
    end
end

# CUDA's programming guide, "Unified memory on Windows or devices with compute capability 5.x".
stand_in_case("managed memory that the host may not touch is copied, and never shared") do _
    status, output = run_julia("-e", """
        using Davit
        x = DavitArray(Int32[1, 2, 3]; device = Davit.gpu_device(), memory = :managed)
        x[1] = 7
        print(x[1], x[3], " ", try unsafe_wrap(Array, x) catch error error.code end)
        """; env = ["DAVIT_STAND_IN" => "basic_managed"])
    @test (status, output) == (0, "73 unsupported")
end

gpu_case("pinned and managed memory are reached from both sides") do gpu
    x = Davit.zeros(Int32, 3; device = gpu)
    pinned = DavitArray(Int32[1, 2, 3]; device = gpu, memory = :pinned)
    Davit.copy_async!(x, pinned)
    pinned[1] = 9
    @test x == [1, 2, 3] && unsafe_wrap(Array, pinned) == [9, 2, 3]
    @test Davit.memory_kind(similar(pinned)) == :pinned && Davit.memory_kind(gpu(pinned)) == :device
    @test DavitArray(x; memory = :managed)[3] == 3
    Davit.copy_async!(SubArray(x, (2:3,)), SubArray(pinned, (1:2,)))
    @test x == [1, 9, 2]
end

device_case("arrays are shown, copied and serialized by value") do device
    x = DavitArray(Int32[1 2; 3 4])
    @test repr(x) == "Int32[1 2; 3 4]"
    @test repr("text/plain", x) == "2×2 $(DavitMatrix{Int32}) on $device:\n 1  2\n 3  4"
    large = Davit.zeros(UInt8, 2^25)
    @test occursin("⋮", repr("text/plain", large; context = :limit => true))
    a, b = deepcopy((x, x))
    @test a === b && a == x && pointer(a) != pointer(x)
    buffer = IOBuffer()
    serialize(buffer, x)
    Davit.unsafe_free!(x)
    @test deserialize(seekstart(buffer))::DavitMatrix{Int32} == [1 2; 3 4]
    @test endswith(repr("text/plain", x), "(freed)") && endswith(repr(x), "(freed)")
end
