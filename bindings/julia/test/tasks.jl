const ENOUGH_THREADS = "it needs julia --threads=4"

device_case("finalizers keep up with four threads while another task collects") do device
    need(Threads.nthreads() >= 4, ENOUGH_THREADS)
    handles = live_handles()
    @noinline function churn()
        collections = Threads.Atomic{Int}(0)
        workers = map(1:4) do _
            Threads.@spawn for i in Iterators.countfrom()
                i > 10^4 && collections[] >= 3 && break
                x = i % 100 == 0 ? Davit.wrap([i]) : DavitArray{Float32}(undef, 16; device)
                i % 250 == 0 && (Davit.unsafe_free!(view(x, 1:1)); yield())
            end
        end
        while !all(istaskdone, workers)
            GC.gc(false)
            collections[] += 1
            sleep(0.02)
        end
        return foreach(wait, workers)
    end
    # Julia reports an error in a finalizer on stderr, and nowhere else.
    mktemp() do path, file
        redirect_stderr(churn, file)
        @test read(path, String) == ""
    end
    @test after_collecting(() -> live_handles() ⊆ handles)
end

"Moves this task to another thread by blocking its own, and tells whether it did move."
function migrate()
    task, home, has_left = current_task(), Threads.threadid(), Threads.Atomic{Bool}(false)
    blocker = Task() do
        schedule(task)
        deadline = time() + PATIENCE_SECONDS
        while !has_left[] && time() < deadline
            Libc.systemsleep(0.001)
            GC.safepoint()
        end
    end
    yieldto(blocker)
    has_moved = Threads.threadid() != home
    has_left[] = true
    wait(blocker)
    return has_moved
end

case("each task sees its own device and error, on whichever thread") do
    need(Threads.nthreads() >= 4, ENOUGH_THREADS)
    devices = Davit.devices()
    # Tasks take turns, or they could block every thread.
    turn = Base.Semaphore(1)
    function visit(number)
        device, moves = devices[mod1(number, end)], Bool[]
        pause() = push!(moves, Base.acquire(migrate, turn))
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
        return is_own && Davit.current_scope() === nothing, all(moves)
    end
    results = fetch.([Threads.@spawn visit(number) for number in 1:64])
    @test all(first, results)
    @test all(last, results)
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

host_case("tasks get disjoint values from small and large arrays of one generator") do
    rng = DavitRNG(9)
    expected = rand(copy(rng), UInt64, 4 * 200 * 103)
    draws() = reduce(vcat, [rand(rng, UInt64, count) for _ in 1:200 for count in (3, 100)])
    drawn = fetch.([Threads.@spawn draws() for _ in 1:4])
    @test sort(reduce(vcat, drawn)) == sort(expected)
end

host_case("tasks trace broadcasts at once") do
    x = DavitArray([1.0, 2]; device = CPU)
    totals = fetch.([Threads.@spawn sum(_ -> sum(abs2, x .* k .+ 1), 1:50) for k in 1:4])
    @test totals == [50 * ((k + 1)^2 + (2k + 1)^2) for k in 1:4]
end
