struct Layer{W,B,F}
    weight::W
    bias::B
    activation::F
end

# Its constructor would change the weight again.
mutable struct Scaled{T,A<:AbstractArray{T}}
    const weight::A
    scale::T
    cache::Any
    Scaled(weight::AbstractArray{T}, scale) where {T} = new{T,typeof(weight)}(2 * weight, scale)
end

struct Named{names,T,N,A<:AbstractArray{T,N}} <: AbstractArray{T,N}
    data::A
end

Named{names}(data::AbstractArray{T,N}) where {names,T,N} = Named{names,T,N,typeof(data)}(data)
Base.size(x::Named) = size(x.data)
Base.getindex(x::Named, indices::Int...) = x.data[indices...]

struct Fixed
    weight::Matrix{Float64}
end

struct Pinned
    weight::Matrix{Float64}
end

Davit.isleaf(::Pinned) = true

struct Fork
    left::Any
    right::Any
end

function sample_tree()
    weight = numbered(Float64, 2, 3)
    return (
        layers = [Layer(weight, [1 + 2.0^-40], sin), Layer(weight', nothing, cos)],
        named = Named{(:row, :column)}(numbered(Float64, 3, 2)),
        table = Dict(:big => [2^40], :text => "words"),
        wrappers = (Diagonal([1.0, 2]), PermutedDimsArray(weight, (2, 1)), Symmetric([1.0 2; 2 1])),
        leaves = (1:3, "text", :name, 2.5, Set([1]), Float64, MersenneTwister(1), ["a"]),
    )
end

function parts_of(tree)
    layer, tied = tree.layers
    return Any[
        layer.weight,
        layer.bias,
        tied.weight,
        tree.named,
        tree.table,
        tree.wrappers...,
        tree.leaves,
    ]
end

host_case("a structure on the CPU stays as it is") do
    tree = sample_tree()
    @test CPU(tree) === tree
    @test get_device(tree) == CPU && get_device_type(tree) == CPUDevice
    @test get_device(tree.leaves) === nothing && get_device_type(tree.leaves) == Nothing
    shared = Davit.wrap([1.0])
    @test CPU(shared) === shared
end

gpu_case("a structure comes back with its wrappers, leaves, ties and bits") do gpu
    tree = sample_tree()
    moved = tree |> gpu
    @test get_device(moved) == gpu && get_device_type(moved) == CUDADevice
    @test moved.named isa Named{(:row, :column),Float64,2,DavitMatrix{Float64}}
    @test moved.layers[2].weight isa Adjoint{Float64,DavitMatrix{Float64}}
    @test parent(moved.layers[2].weight) === parent(moved.wrappers[2]) === moved.layers[1].weight
    @test moved.table[:big] isa DavitVector{Int} && moved.leaves === tree.leaves
    @test gpu(moved) === moved
    back = moved |> CPU
    @test parts_of(back) == parts_of(tree) && typeof.(parts_of(back)) == typeof.(parts_of(tree))
    @test parent(back.layers[2].weight) === back.layers[1].weight
    @test push!(back.layers[1].bias, 0) == [1 + 2.0^-40, 0]
    Davit.unsafe_free!(moved)
    @test all(Davit.isfreed, (moved.layers[1].weight, moved.named.data, moved.table[:big]))
end

device_case("floats narrow only when the device asks"; kernels = true) do device
    weight = numbered(Float64, 2, 3)
    tree = (;
        weight,
        tied = transpose(weight),
        scaled = Scaled(weight, 0.5),
        count = [2^40],
        wave = [1.0im],
    )
    moved = tree |> Davit.with_eltype(device, Float32)
    @test eltype.((moved.weight, moved.tied, moved.count, moved.wave)) ==
          (Float32, Float32, Int, ComplexF32)
    @test parent(moved.tied) === moved.weight && moved.weight == weight && moved.wave == [1im]
    @test moved.scaled.weight == 2 * weight && moved.scaled.scale === 0.5f0
    @test !isdefined(moved.scaled, :cache) && tree.scaled.weight isa Matrix{Float64}
    closure = (() -> weight) |> Davit.with_eltype(device, Float16)
    @test eltype(closure()) == Float16
end

gpu_case("arrays that share memory go on sharing it") do gpu
    weight = numbered(Int32, 4, 4)
    moved = (; weight, flat = vec(weight), row = view(weight, 2, :)) |> gpu
    @test pointer(moved.flat) == pointer(moved.weight)
    @test moved.row isa SubArray && parent(moved.row) === moved.weight
    back = moved |> CPU
    back.weight[2, 3] = -1
    @test back.flat isa Vector && back.flat[10] == back.row[3] == -1
end

gpu_case("a view moves only what it shows") do gpu
    data = rand(DavitRNG(1; device = CPU), Int32, 64, 2^13)
    Davit.Context(gpu) do context
        tree = (view(data, :, 3:4), view(data, :, [9, 2]), BitVector([1, 0, 1]))
        moved = Davit.context!(() -> gpu(tree), context)
        @test 0 < in_use(context) < 2^12
        @test CPU(moved) == tree
    end
    back = CPU(gpu(data))
    @test back isa Matrix{Int32} && back[:, end] == data[:, end]
end

device_case("a view of an array of arrays stands for its own elements alone") do device
    samples = Any[[1], [2], DavitArray([3]), DavitArray([4])]
    # A walk that reaches this throws.
    push!(samples, samples)
    on_host, on_device = Iterators.partition(samples, 2)
    @test get_device(on_host) == CPU && get_device(on_device) == device
    moved = device((; on_host, tied = samples[2]))
    @test moved.on_host == [[1], [2]] && get_device(moved) == device
    @test moved.on_host[2] === moved.tied && device(on_device) === on_device
    @test_throws "cycle: x[2][5] is x[2]" device(view(samples, [1, 5]))
    Davit.unsafe_free!(view(samples, 3:3))
    @test Davit.isfreed(samples[3]) && samples[4] == [4]
end

host_case("views of grids of arrays, of slices and of wrappers keep their values") do
    narrowing, grid = Davit.cpu_device(Float32), [[1.0i, j] for i in 1:3, j in 1:3]
    for part in (view(grid, 2:3, 1:2), view(eachcol(numbered(Float64, 2, 4)), 2:3))
        @test narrowing(part)::Array{Vector{Float32}} == part
    end
    @test narrowing(view(Diagonal([1.0, 2]), :, 2))::SubArray{Float32} == [0, 2]
end

# Julia 1.10 has no Memory.
VERSION >= v"1.11" && device_case("a Memory moves as a vector does") do device
    memory = copyto!(Memory{Float32}(undef, 3), 1:3)
    moved = device((; memory))
    @test get_device(memory) == CPU && get_device(moved) == device
    @test Array(moved.memory) == [1, 2, 3] && pointer(Davit.wrap(memory)) == pointer(memory)
    @test copyto!(memory, DavitArray(Float32[4, 5, 6])) == [4, 5, 6]
    @test copyto!(Davit.zeros(3), memory) == [4, 5, 6]
end

stand_in_case("small arrays cross in shared transfers") do gpu
    arrays = [fill(Float32(i), 100) for i in 1:200]
    copies() = sum(driver_calls, ("cuMemcpyAsync", "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync"))
    before = copies()
    moved = gpu(arrays)
    @test moved isa Vector{DavitVector{Float32}} && CPU(moved) == arrays
    @test 2 <= copies() - before <= 8
end

gpu_case("a generator moves with its state") do gpu
    rng = DavitRNG(3; sequence = 4, device = CPU)
    rand(rng)
    moved = (; rng, again = rng) |> gpu
    @test moved.rng === moved.again && moved.rng == rng && get_device(moved) == gpu
    @test rand(moved.rng) == rand(rng) && CPU(moved).rng == rng
end

gpu_case("mixed devices are named") do gpu
    tree = (model = Layer(gpu([1.0]), Dict("b" => [[2.0]]), sin),)
    message = "x.model.weight is on $gpu, and x.model.bias[\"b\"][1] is on CPUDevice()"
    @test_throws message get_device(tree)
    @test_throws message get_device_type(tree)
    @test get_device(gpu(tree)) == gpu
end

gpu_case("a structure moves between GPUs"; count = 2) do first, second
    tree = (first([1, 2]), second([3]))
    @test get_device_type(tree) == CUDADevice
    @test_throws "several devices" get_device(tree)
    moved = second(tree)
    @test get_device(moved) == second && moved[2] === tree[2] && moved[1] == [1, 2]
end

device_case("what cannot move is refused, and never hangs") do device
    narrowing = Davit.with_eltype(device, Float32)
    @test_throws r"field weight of .*Fixed is declared as" narrowing(Fixed(ones(2, 2)))
    pinned = Pinned(ones(2, 2))
    @test narrowing(pinned) === pinned
    loop = Any[[1.0]]
    push!(loop, (inner = loop,))
    for f in (device, get_device, Davit.unsafe_free!)
        @test_throws "cycle: x[2].inner is x" f(loop)
    end
    deep = foldl((inner, _) -> Fork(inner, nothing), 1:10^4; init = [1.0])
    @test_throws "more than 1000 deep" device(deep)
    # It has 2^100 paths.
    wide = narrowing(foldl((inner, _) -> Fork(inner, inner), 1:100; init = [1.0]))
    @test eltype(foldl((fork, _) -> fork.right, 1:100; init = wide)) == Float32
end

device_case("a structure is moved to a kind of memory, and copied into another") do device
    table = Dict(:a => [1], :b => [2])
    tree = (; weight = numbered(Float32, 2, 2), table, rng = DavitRNG(1))
    live = Davit.to(tree, device; memory = :device)
    @test live.weight isa DavitMatrix{Float32} && Davit.to(live, device; memory = :device) === live
    @test pointer(Davit.to(live, device; copy = true).weight) != pointer(live.weight)
    parked = Davit.to(live, device; memory = :pinned, copy = true)
    @test Davit.memory_kind(parked.table[:a]) == (device == CPU ? :host : :pinned)
    copyto!(live.table[:b], [7])
    rand(live.rng)
    @test Davit.copy_batch!(parked, live; async = true) === parked
    @test parked.table[:b] == [7] && parked.rng == live.rng
    unlike = (b = [1, 2], a = [3])
    @test_throws "in size at x.b" Davit.copy_batch!((a = live.table[:b], b = [0]), unlike)
    @test_throws "in their parts at x[1]" Davit.copy_batch!([(; a = [0])], [(; b = [1])])
    @test_throws "in kind at x[1]" Davit.copy_batch!(([0],), ("text",))
    @test Davit.copy_batch!(tree, live).table == Dict(:a => [1], :b => [7])
end
