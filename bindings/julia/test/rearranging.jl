device_case("arrays of indices, masks and Cartesian indices pick what Base's do") do device
    a = numbered(Int32, 3, 4, 2)
    x, mask = DavitArray(a), a .% 5 .== 0
    corners = [CartesianIndex(1, 1), CartesianIndex(3, 4)]
    for indices in (
        (:, [4, 1, 1], :),
        ([3, 1], 2:3, [2]),
        (2, UInt8[1 2; 4 3], 1, 1),
        ([24, 1, 7],),
        (mask,),
        ([true, false, true], :, 2),
        (corners, :),
        (CartesianIndex(2, 2), [2, 1]),
        (:, Int[], :),
    )
        on_device = map(i -> i isa Union{Array,BitArray} ? DavitArray(i) : i, indices)
        for ours in (x[indices...], x[on_device...])
            @test ours isa DavitArray{Int32} && get_device(ours) == device
            @test Array(ours) == a[indices...]
        end
        @test a[on_device...] == a[indices...]
    end
    for bad in ([0], [5], [-1], trues(3)), index in (bad, DavitArray(bad))
        @test_throws BoundsError x[:, index, 1]
    end
    @test view(x, :, :, 1)'[[2, 4], :] == a[:, :, 1]'[[2, 4], :]
    @test DavitArray([(1.0, 'a'), (2.0, 'b')])[[2]] == [(2.0, 'b')]
end

device_case("arrays are reordered, joined and scaled"; kernels = true) do device
    a = numbered(Float32, 2, 3)
    x = DavitArray(a)
    for f in (
        v -> copy(v'),
        v -> copy(complex.(v, 1)'),
        v -> permutedims(v'),
        v -> permutedims!(similar(v, 3, 2), v, (2, 1)),
        reverse,
        v -> reverse(v; dims = 2),
        v -> reverse!(vec(copy(v))),
        v -> reverse(vec(v), 2, 4),
        v -> circshift(v, (1, -1)),
        v -> circshift(vec(v), 2),
        v -> [v; 2v],
        v -> [v v[:, 1]; a ones(Float32, 2)],
        v -> vcat(vec(v), 7, [8.5]),
        v -> cat(v, v; dims = 3),
        v -> cat(v, v; dims = (1, 2)),
        v -> stack((v, v)),
        v -> repeat(v; inner = (2, 1), outer = (1, 2, 2)),
        v -> repeat(vec(v), 2),
        v -> reverse(v'; dims = 1),
        v -> circshift(v', 1),
        v -> diag(v, 1) .+ tr(v[:, 1:2]),
        v -> axpby!(2, v, 3, axpy!(2, v, lmul!(2, rmul!(copy(v), 3)))),
        v -> normalize(v[:, 1:2], Inf),
        v -> clamp!(copy(v), 2, 4),
    )
        ours = f(x)
        @test ours isa DavitArray{eltype(f(a))} && Array(ours) == f(a)
    end
    @test_throws ArgumentError reverse(x; dims = 3)
    @test_throws DimensionMismatch permutedims!(similar(x), x, (2, 1))
    @test repr(x') == repr(collect(a'))
end

device_case("an array is assigned to an Array, written and read") do device
    a = numbered(Float32, 2, 3)
    x, host, buffer = DavitArray(a), zeros(2, 3), IOBuffer()
    host[:, :] = x
    @test host == a
    host[2:3] = view(x, :, 1)
    @test host[1:3] == [1, 1, 2] && [a; x] == [a; a]
    @test write(buffer, x) == sizeof(a) && read!(seekstart(buffer), similar(x)) == a
end
