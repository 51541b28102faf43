case("devices are listed, described and counted from 1") do
    @test Davit.devices() == [CPU; GPUS]
    @test GPUS == CUDADevice.(eachindex(GPUS))
    @test Davit.device(" CPU ") === CPUDevice()
    @test Davit.properties(CPU).is_gpu === false
    @test [backend.name for backend in Davit.backends()] == ["cpu", "cuda"]
    @test Davit.functional(CPUDevice) && Davit.functional() == !isempty(GPUS)
    @test all(Davit.functional, Davit.devices())
    @test !any(Davit.functional, CUDADevice.([0, length(GPUS) + 1]))
    @test repr((CPUDevice{Float32}(), CUDADevice(2))) == "(CPUDevice{Float32}(), CUDADevice(2))"
    @test Davit.cpu_device(Float32) == CPU != CUDADevice(1)
    @test_throws "must be a real float" Davit.cpu_device(Int)
    @test occursin(Davit.properties(CPU).label, sprint(Davit.versioninfo))
    Davit.set_num_threads(3)
    @test Davit.get_num_threads() == 3
    Davit.set_num_threads(0)
end

isempty(GPUS) && host_case("with no GPU, gpu_device falls back and says why") do
    @test (@test_logs (:warn, r"using the CPU: .*driver") Davit.gpu_device(Float32)) ===
          CPUDevice{Float32}()
    @test code_of(() -> Davit.gpu_device(; force = true)) == :unavailable
    @test code_of(() -> Davit.gpu_device(1)) == :unavailable
end

stand_in_case("a GPU that forbids contexts is not functional") do _
    code = "using Davit; print(Davit.functional.(Davit.CUDADevice.((1, 2))))"
    @test run_julia("-e", code; env = ["DAVIT_STAND_IN" => "prohibited=0"]) == (0, "(false, true)")
end

gpu_case("a GPU is chosen by index or by rank") do gpu
    @test Davit.gpu_device(1) === gpu == Davit.device("cuda:0")
    @test Davit.gpu_device(1, Float16) === CUDADevice{Float16}(1)
    @test Davit.gpu_device(; force = true) in GPUS
    @test Davit.properties(gpu).index == 1
    @test Davit.attribute(gpu, 10) == Davit.properties(gpu).warp_size == 32
    @test Davit.can_access(gpu, gpu)
    @test_throws "numbered 1 to $(length(GPUS))" Davit.gpu_device(0)
    @test_throws "no cuda device 99" Davit.set_device!(CUDADevice, 99)
    try
        @test Davit.set_device!(CUDADevice, 1) == gpu == Davit.gpu_device()
        @test Davit.set_device!(CUDADevice, nothing, 2 * length(GPUS) - 1) == last(GPUS)
        @test fetch(Threads.@spawn get_device(DavitArray{Int}(undef, 1))) == last(GPUS)
        @test withenv(
            () -> Davit.set_device!(CUDADevice, nothing, :local), "LOCAL_RANK" => "0",
        ) == gpu
        Davit.set_device!(CPU)
        @test Davit.device() == CPU
        @test Davit.gpu_device(; force = true) in GPUS
    finally
        Davit.set_device!(nothing)
    end
end

gpu_case("choosing among CPUs only warns, and a freed array still has its device") do gpu
    @test_logs (:warn, r"one CPU") Davit.set_device!(CPUDevice, nothing, 1)
    x = Davit.zeros(1)
    Davit.unsafe_free!(x)
    @test get_device(x) == Davit.device() != CPU
end

device_case("a claim takes a device off the list") do device
    family = Davit.properties(device).backend
    @test Davit.claim!(family) == device
    @test device ∉ Davit.devices(; unclaimed = true)
    @test code_of(() -> Davit.claim!(device)) == :unavailable
    Davit.unclaim!(device)
    @test device in Davit.devices(; unclaimed = true)
end

gpu_case("sizes beyond 32 bits are exact") do _
    gpu = last(GPUS)
    Davit.context(gpu)
    @test IS_STAND_IN ? Davit.total_memory(gpu) == 80 * 2^30 : Davit.total_memory(gpu) > 2^32
    @test 2^32 < Davit.free_memory(gpu) <= Davit.total_memory(gpu)
    x = DavitArray{UInt8}(undef, 2^32 + 16; device = gpu)
    @test sizeof(x) == length(x) == API.tensor_get_info(x).byte_count == 2^32 + 16
    @test in_use(gpu) >= 2^32 + 16
    Davit.unsafe_free!(x)
end

gpu_case("an explicit device wins, then the source's, then the task's"; count = 2) do first, second
    x = DavitArray{Int32}(undef, 2; device = second)
    host = DavitArray{Int32}(undef, 2; device = CPU)
    Davit.device!(first) do
        @test get_device(DavitArray([1, 2])) == get_device(DavitRNG(1)) == first
        @test Davit.gpu_device() == first
        @test get_device(similar(x)) == get_device(DavitArray(x)) == second
        @test get_device(similar(host, Float32, 3)) == CPU
        @test get_device(DavitArray(x; device = CPU)) == CPU
        @test Davit.device!(Davit.device, second) == second
        @test_throws ErrorException Davit.device!(() -> error("leave"), second)
        @test Davit.device() == first
    end
end

device_case("closing a context runs its callbacks and ends its arrays") do device
    order = Int[]
    x = Davit.Context(device) do context
        @test context.kind == :private && context != Davit.context(device)
        @test context in Davit.contexts(device)
        @test Davit.context!(Davit.context, context) == context
        @test Davit.context!(() -> Davit.context(device), context).kind == :primary
        Davit.on_teardown(() -> push!(order, 1), context)
        Davit.on_teardown(() -> push!(order, 2), context)
        collect_all()
        x = Davit.context!(() -> DavitArray([1, 2]; device), context)
        @test Davit.context(x) == context && x == [1, 2]
        x
    end
    @test order == [2, 1]
    @test code_of(() -> Array(x)) == :invalid_handle
    @test code_of(() -> close(Davit.context(device))) == :invalid_argument
end

gpu_case("activate makes a context current for other CUDA code") do gpu
    before = current_driver_context()
    Davit.Context(gpu) do context
        Davit.activate(context) do
            @test current_driver_context() == Davit.raw_handle(context) != before
            @test Davit.unsafe_adopt_context() == context
        end
        @test_throws ErrorException Davit.activate(() -> error("leave"), context)
    end
    @test current_driver_context() == before
    @test Davit.counts().pushes == 0
end

gpu_case("a task's work goes to its stream, and other streams wait for it") do gpu
    stream, other = Davit.Stream(gpu), Davit.Stream(gpu; priority = -1)
    x = Davit.zeros(Int32, 1000; device = gpu)
    Davit.stream!(stream) do
        @test Davit.raw_handle(Davit.stream()) == Davit.raw_handle(stream)
        @test Davit.zeros(2; device = CPU) == [0, 0]
        delay(stream)
        fill!(x, 7)
    end
    IS_STAND_IN && @test !Davit.isdone(stream) && !Davit.isdone(x)
    @test Davit.raw_handle(Davit.stream(gpu)) == Ptr{Cvoid}(1)
    event = Davit.Event(stream)
    Davit.wait_for(other, event)
    Davit.synchronize(other)
    @test Davit.isdone(event)
    @test Array(x) == fill(7, 1000)
    adopted = GC.@preserve stream Davit.unsafe_adopt_stream(Davit.raw_handle(stream), gpu)
    @test Davit.stream!(() -> Davit.elapsed(() -> fill!(x, 1)), adopted) >= 0
end

gpu_case("a wait for a device covers every stream of the task's context") do gpu
    Davit.Context(gpu) do context
        stream, other = Davit.Stream(context), Davit.Stream(context)
        x = Davit.zeros(Int32, 1000; device = context)
        delay(other)
        Davit.stream!(() -> fill!(x, 7), other)
        IS_STAND_IN && @test !Davit.isdone(other)
        Davit.stream!(() -> Davit.synchronize(gpu), stream)
        @test Davit.isdone(other)
        @test x == fill(7, 1000)
    end
end

stand_in_case("Ctrl-C ends a wait for the GPU") do _
    status, output = run_julia("-e", """
        using Davit, Libdl, Test
        include($(repr(joinpath(@__DIR__, "support.jl"))))
        Base.exit_on_sigint(false)
        x = Davit.zeros(Int32, 1)
        waits = (() -> Davit.synchronize(x), Davit.synchronize, () -> Array(x), () -> sum(x))
        foreach(wait -> wait(), waits)
        Davit.activate(() -> stand_in_hold(Davit.stream()))
        fill!(x, 7)
        for wait in waits
            try
                run(`sh -c "sleep 0.5; kill -INT \$(getpid())"`; wait = false)
                wait()
            catch error
                print(error isa InterruptException, " ")
            end
        end
        stand_in_resume()
        print(Array(x))
        """)
    @test (status, output) == (0, "true true true true Int32[7]")
end
