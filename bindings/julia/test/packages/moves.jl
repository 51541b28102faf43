const M = MLDataDevices

host_case("no method is ambiguous with one of these packages'") do
    found = (Base.get_extension(Davit, Symbol(:Davit, name, :Ext)) for name in PACKAGES)
    extensions = filter(!isnothing, collect(found))
    @test length(extensions) == 9
    ambiguities = detect_ambiguities(Davit, extensions...)
    foreach(((a, b),) -> println("# $a\n#   $b"), ambiguities)
    @test isempty(ambiguities)
end

gpu_case("a Davit GPU is one of MLDataDevices' devices") do gpu
    x = gpu(Float32[1 2; 3 4])
    device = M.get_device(x)
    @test device isa M.AbstractGPUDevice && device == M.AbstractDevice(gpu) && M.functional(device)
    @test M.get_device((; x, wrapped = [x'], rng = DavitRNG(1))) == device isa M.get_device_type(x)
    @test_throws "different devices" M.get_device((x, [1]))
    @test M.cpu_device()(x)::Matrix{Float32} == [1 2; 3 4]
    @test M.cpu_device(Float64)(x) isa Matrix{Float64}
    moved = device((; a = [1.0], sparse = sparse([1 0; 0 2]), rng = DavitRNG(1)))
    @test M.get_device(moved) == device == M.get_device(moved.rng)
    back = M.cpu_device()(moved)
    @test back.sparse::SparseMatrixCSC == [1 0; 0 2] && get_device(back) == CPU
    rng = M.default_device_rng(device)
    @test rng == Davit.default_device_rng(gpu) == device(Random.default_rng())
    @test rand(rng, 2) isa DavitVector && eltype(M.with_eltype(device, Float32)([1.0])) == Float32
    batches = collect(M.DeviceIterator(device, [[1], [2]]))
    @test Davit.isfreed.(batches) == [true, false]
    @test M.get_device(batches[1]) == device && get_device(batches[1]) == gpu
end

host_case("to MLDataDevices, an array in host memory is on the CPU") do
    x = DavitArray([1.0]; device = CPU)
    @test M.get_device(x) == M.CPUDevice() == M.AbstractDevice(CPU)
    @test M.get_device_type(x) == M.CPUDevice && M.get_device(DavitRNG(1)) === nothing
end

struct Cached{A,B}
    values::A
    address::Ptr{Cvoid}
    kept::B
end

Cached(values, kept) = Cached(values, Ptr{Cvoid}(pointer(values)), kept)
Adapt.adapt_structure(to, x::Cached) = Cached(Adapt.adapt(to, x.values), x.kept)

struct Frozen{A}
    values::A
end

struct Halted{A}
    values::A
end

struct Partial{A,B}
    moved::A
    kept::B
end

Functors.@leaf Frozen
Functors.@functor Partial (moved,)
M.isleaf(::Halted) = true

gpu_case("the rules of Adapt and Functors are followed") do gpu
    a = [1.0, 2]
    @test Adapt.adapt(gpu, (a, a'))[2] isa Adjoint{Float64,DavitVector{Float64}}
    @test Adapt.adapt(DavitArray, a)::DavitVector == a == Adapt.adapt(Array, gpu(a))::Vector
    @test Adapt.adapt(DavitArray{Float64}, gpu(a)) isa DavitVector{Float64}
    leaves = (Frozen(a), Halted(a))
    moved = gpu((; a, cached = Cached(a, [3]), leaves, part = Partial(a, a)))
    @test moved.cached.values === moved.a === moved.part.moved && get_device(moved.a) == gpu
    @test moved.cached.address == pointer(moved.a) && moved.cached.kept isa Vector
    @test moved.leaves[1].values === moved.leaves[2].values === moved.part.kept === a
    back = CPU(moved.cached)
    @test back.values::Vector == a && back.address == pointer(back.values)
    batches = collect(Davit.DeviceIterator(gpu, [Cached(a, 0), Cached(a, 0)]))
    @test Davit.isfreed(batches[1].values)
end

device_case("Functors leaves Davit's objects as they are") do device
    narrowing = Davit.with_eltype(device, Float32)
    given = (Davit.Stream(), narrowing, DavitArray([(1, 2)]), DavitRNG(1), Davit.Formula("1"))
    mapped = Functors.fmap(identity, given)
    @test mapped === given
    collect_all()
    @test Davit.synchronize(mapped[1]) === nothing
end

device_case("other packages' arrays move, and narrow"; kernels = true) do device
    narrowing = Davit.with_eltype(device, Float32)
    waves = narrowing(StructArrays.StructArray([1.0 + 2im, 3]))
    @test eltype(waves) == ComplexF32 && Array(waves.im)::Vector{Float32} == [2, 0]
    records = narrowing(StructArrays.StructArray(; a = [1.0], n = [2]))
    @test eltype(records) == @NamedTuple{a::Float32, n::Int} && get_device(records) == device
    filled = narrowing((; x = FillArrays.Fill(2.0, 2, 2))).x
    @test get_device(filled) == device && Array(filled)::Matrix{Float32} == fill(2, 2, 2)
end

gpu_case("a Fill moves, and GPUArraysCore can allow single elements") do gpu
    x = gpu(FillArrays.Ones(2, 2))
    @test x isa DavitMatrix{Float64} && GPUArraysCore.@allowscalar(x[3]) == 1
    @test_throws "scalar indexing" x[3]
end

device_case("a DataLoader batches an array where it lies") do device
    a = numbered(Float32, 2, 5)
    for options in ((;), (; shuffle = true, rng = Xoshiro(1)))
        ours, theirs = map((DavitArray(a), a)) do data
            collect(MLUtils.DataLoader(data; batchsize = 2, deepcopy(options)...))
        end
        @test ours == theirs && get_device(ours) == device && ours[1] isa DavitMatrix
    end
end
