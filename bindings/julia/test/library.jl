host_case("sizes, offsets and constants are the C compiler's") do
    need(haskey(ENV, "DAVIT_TEST_ABI_FACTS"), "Meson makes the compiler's facts")
    facts = Dict{String,Int}()
    for name in names(Raw; all = true)
        value = getfield(Raw, name)
        if value isa Integer && startswith(String(name), r"DAVIT_|DLPACK_|ARROW_|kDL")
            facts["constant $name"] = value
        elseif value isa DataType && isbitstype(value) && !(value <: Ptr) && sizeof(value) > 0
            facts["size $name"] = sizeof(value)
            for (index, field) in enumerate(fieldnames(value))
                facts["offset $name.$field"] = fieldoffset(value, index)
                facts["width $name.$field"] = sizeof(fieldtype(value, index))
            end
        end
    end
    lines = rsplit.(readlines(ENV["DAVIT_TEST_ABI_FACTS"]); limit = 2)
    @test length(lines) > 300
    @test isempty(
        symdiff(facts, Dict(String(fact) => parse(Int, value) for (fact, value) in lines))
    )
end

host_case("the library has every function, and each has a checked form") do
    functions = filter(names(Raw; all = true)) do name
        startswith(String(name), "davit_") && getfield(Raw, name) isa Function
    end
    @test Davit.library_version() == pkgversion(Davit)
    @test length(functions) > 80
    @test isempty(filter(name -> Libdl.dlsym_e(Raw.LIBRARY[], name) == C_NULL, functions))
    @test all(name -> isdefined(API, Symbol(chopprefix(String(name), "davit_"))), functions)
end

host_case("checked wrappers throw, return what is written, and count arrays") do
    tensor = API.tensor_create(CPU, Raw.DAVIT_MEMORY_DEFAULT, Raw.DAVIT_INT16, (2, 3), nothing)
    API.tensor_write(tensor, Int16.(1:6), nothing)
    @test DavitArray(tensor) == Int16[1 4; 2 5; 3 6]
    @test code_of(() -> API.tensor_write(tensor, Int16.(1:5), nothing)) == :invalid_argument
    @test_throws DimensionMismatch API.tensor_view(tensor, (2, 3), (1,), 0, 0)
    @test_throws "not plain bytes" API.tensor_write(tensor, Any[1], nothing)
    @test_throws ArgumentError API.device_find("cpu\0")
    @test API.dtype_get_name(Raw.DAVIT_BFLOAT16) == "bfloat16"
    GC.@preserve tensor @test occursin("int16", Davit.report())
    @test_throws r"DavitError\(:unavailable\): .*no such thing" Davit.device("no such thing")
end

host_case("a missing library is reported with the places searched") do
    status, output = run_julia("-e", """
        using Davit
        print(Davit.functional(Davit.CPUDevice), " ")
        try DavitRNG(1) catch error showerror(stdout, error) end
        ENV["DAVIT_LIBRARY"] = $(repr(Libdl.dlpath(Raw.LIBRARY[])))
        print(" then ", Davit.functional(Davit.CPUDevice))
        """; env = ["DAVIT_LIBRARY" => "/nowhere/libdavit.so"])
    @test status == 0
    @test occursin(r"false LibraryError.*/nowhere/libdavit.so.*DAVIT_LIBRARY names"s, output)
    @test occursin("of Davit $(pkgversion(Davit)), or unset it", output)
    @test endswith(output, "then true")
end

host_case("a library that is too old, or is another, is refused") do
    @test_throws r"too old: it lacks davit_later" Raw.resolve!(Ref(C_NULL), :davit_later)
    @test occursin("not Davit's library", Raw.version_problem(Libdl.dlopen(Base.Math.libm)))
    need(haskey(ENV, "DAVIT_TEST_OLD_LIBRARY"), "Meson builds the old library")
    withenv("DAVIT_LIBRARY" => ENV["DAVIT_TEST_OLD_LIBRARY"]) do
        @test_throws r"old_davit.* is version 0.9.4, which is too old" Raw.find_library()
    end
end

host_case("no exported name can clash with Lux's or CUDA.jl's") do
    exported = filter(name -> Base.isexported(Davit, name), names(Davit))
    @test :DavitArray in exported
    @test all(name -> startswith(String(name), "Davit"), exported)
end

gpu_case("the library's log reaches Julia's logger") do gpu
    logger = Test.TestLogger()
    Base.CoreLogging.with_logger(logger) do
        Davit.set_log_level!(:info)
        close(Davit.Context(gpu))
        Davit.set_log_level!(:off)
        Davit.flush_log()
    end
    @test any(record -> occursin("context", record.message), logger.logs)
    @test_throws "must be :off, :warn or :info" Davit.set_log_level!(:loud)
end
