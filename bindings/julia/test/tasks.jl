const ENOUGH_THREADS = "it needs julia --threads=4"

device_case("finalizers keep up with four threads while another task collects") do device
    need(Threads.nthreads() >= 4, ENOUGH_THREADS)
    handles = live_handles()
    @noinline function churn()
        workers = map(1:4) do _
            Threads.@spawn for i in 1:10^4
                x = i % 100 == 0 ? Davit.wrap([i]) : DavitArray{Float32}(undef, 16; device)
                i % 250 == 0 && (Davit.unsafe_free!(view(x, 1:1)); yield())
            end
        end
        collections = 0
        while !all(istaskdone, workers)
            GC.gc(false)
            collections += 1
            sleep(0.02)
        end
        foreach(wait, workers)
        return collections
    end
    # Julia reports an error in a finalizer on stderr, and nowhere else.
    mktemp() do path, file
        @test redirect_stderr(churn, file) > 0
        @test read(path, String) == ""
    end
    @test live_handles() == handles
end

case("each task sees its own device and error, on whichever thread") do
    need(Threads.nthreads() >= 4, ENOUGH_THREADS)
    devices = Davit.devices()
    function visit(number)
        device, threads = devices[mod1(number, end)], Set{Int}()
        pause() = foreach(_ -> (yield(); push!(threads, Threads.threadid())), 1:20)
        is_own = Davit.device!(device) do
            pause()
            x = DavitArray{Int32}(undef, 1)
            failure = try
                DavitArray{Int32}(undef, -1000 - number)
            catch error
                error
            end
            pause()
            is_own_error = occursin("$(-1000 - number)", failure.message)
            is_own_error && get_device(x) == Davit.device() == device
        end
        return is_own && Davit.current_scope() === nothing, length(threads)
    end
    results = fetch.([Threads.@spawn visit(number) for number in 1:64])
    @test all(first, results)
    @test any(>(1) ∘ last, results)
    @test Davit.counts().pushes == 0
    if !isempty(GPUS)
        contexts = fill(Ptr{Cvoid}(1), Threads.nthreads())
        Threads.@threads :static for thread in eachindex(contexts)
            contexts[thread] = current_driver_context()
        end
        @test all(==(C_NULL), contexts)
    end
end

host_case("tasks that share a default generator never repeat each other") do
    rng = Random.seed!(Davit.default_device_rng(CPU), 7)
    expected = rand(copy(rng), UInt64, 4 * 1100)
    draws = [
        Threads.@spawn [[rand(rng, UInt64) for _ in 1:1000]; rand(rng, UInt64, 100)] for _ in 1:4
    ]
    @test sort(reduce(vcat, fetch.(draws))) == sort(expected)
end

host_case("tasks get disjoint arrays from a generator that has drawn a scalar") do
    need(Threads.nthreads() >= 4, ENOUGH_THREADS)
    rng = DavitRNG(7; device = CPU)
    for _ in 1:2000
        rand(rng, UInt64)
        foreach(wait, [Threads.@spawn rand(rng, UInt64, 1) for _ in 1:4])
    end
    @test position(rng) == 2000 * 5 * 2
end
