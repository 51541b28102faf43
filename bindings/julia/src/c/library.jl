# Finds the library at the first call, so that `using Davit` and precompilation work without it.

"The library is missing, or is not one that this package can use."
struct LibraryError <: Exception
    message::String
end

Base.showerror(io::IO, error::LibraryError) = print(io, "LibraryError: ", error.message)

# Julia stores every pointer as NULL when it precompiles, so none outlives its process.
const LIBRARY = Ref(C_NULL)

header_version() = VersionNumber(DAVIT_VERSION_MAJOR, DAVIT_VERSION_MINOR, DAVIT_VERSION_PATCH)

function refuse(problem::String)
    advice = "Install Davit $(header_version()), and either set DAVIT_LIBRARY to its library \
              file or put that file's folder on the system's library path."
    throw(LibraryError("$problem\n$advice"))
end

function library_names()
    Sys.iswindows() && return ["davit.dll", "libdavit.dll"]
    Sys.isapple() && return ["libdavit.$DAVIT_VERSION_MAJOR.dylib", "libdavit.dylib"]
    return ["libdavit.so.$DAVIT_VERSION_MAJOR", "libdavit.so"]
end

function pkg_config_folders()
    program = Sys.which("pkg-config")
    program === nothing && return String[]
    query = pipeline(ignorestatus(`$program --variable=libdir davit`); stderr = devnull)
    return readlines(query)
end

function usual_folders()
    Sys.iswindows() && return String[]
    prefixes = ["/usr/local", joinpath(homedir(), ".local")]
    names = ["lib", "lib64", "lib/$(Sys.ARCH)-linux-gnu"]
    return [joinpath(prefix, name) for prefix in prefixes for name in names]
end

"Opens the first of `files` that it can, and notes why the others failed."
function open_first(files::Vector{String}, failures::Vector{String})
    for file in files
        try
            return Libdl.dlopen(file)
        catch error
            error isa ErrorException || rethrow()
            push!(failures, replace(error.msg, '\n' => ": "))
        end
    end
    return C_NULL
end

function find_library()
    named, failures = get(ENV, "DAVIT_LIBRARY", ""), String[]
    library = open_first(isempty(named) ? library_names() : [named], failures)
    library == C_NULL || return library
    isempty(named) || refuse("Davit's library could not be opened. It was sought only at \
                              $(repr(named)), which DAVIT_LIBRARY names: $(only(failures))")
    folders = [pkg_config_folders(); usual_folders()]
    files = [joinpath(folder, name) for folder in folders for name in library_names()]
    library = open_first(filter(isfile, files), failures)
    library == C_NULL || return library
    variable = Sys.iswindows() ? "PATH" : Sys.isapple() ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH"
    places = [
        "DAVIT_LIBRARY, which is not set"
        "Libdl.DL_LOAD_PATH: $(join(Libdl.DL_LOAD_PATH, ", "))"
        "$variable: $(get(ENV, variable, ""))"
        "the system's folders, and the one that `pkg-config davit` names"
        folders
    ]
    refuse("Davit's library could not be opened. It was sought in:\n  $(join(places, "\n  "))\n\
            The loader said:\n  $(join(failures, "\n  "))")
end

function check_version(library::Ptr{Cvoid})
    path = repr(Libdl.dlpath(library))
    address = Libdl.dlsym(library, :davit_version_number; throw_error = false)
    address === nothing && refuse("$path is not Davit's library: it has no davit_version_number.")
    number = ccall(address::Ptr{Cvoid}, Int32, ())
    found = VersionNumber(number ÷ 1_000_000, number ÷ 1000 % 1000, number % 1000)
    needed = header_version()
    if (found.major, found.minor) < (needed.major, needed.minor)
        refuse("$path is version $found, which is too old for this package.")
    elseif found.major != needed.major
        refuse("$path is version $found, whose major version this package does not know.")
    end
end

# Takes no lock, as a finalizer may get here. Threads that race store the same values.
@noinline function resolve!(slot::Base.RefValue{Ptr{Cvoid}}, name::Symbol)
    if LIBRARY[] == C_NULL
        library = find_library()
        check_version(library)
        LIBRARY[] = library
    end
    address = Libdl.dlsym(LIBRARY[], name; throw_error = false)
    address === nothing && refuse("$(repr(Libdl.dlpath(LIBRARY[]))) is too old: it lacks $name.")
    return slot[] = address::Ptr{Cvoid}
end

"""
    @library_call name(argument::Type, ...)::Result

Calls a function of the library. Other threads may collect garbage meanwhile, so that waiting for a
GPU does not stop them.
"""
macro library_call(signature)
    call, result = signature.args
    name, parameters... = call.args
    types = [esc(parameter.args[2]) for parameter in parameters]
    held = [gensym(parameter.args[1]) for parameter in parameters]
    passed = [gensym(parameter.args[1]) for parameter in parameters]
    given = [esc(parameter.args[1]) for parameter in parameters]
    hold = [:($h = Base.cconvert($T, $g)) for (h, T, g) in zip(held, types, given)]
    pass = [:($p = Base.unsafe_convert($T, $h)) for (p, T, h) in zip(passed, types, held)]
    slot = Ref(C_NULL)
    return quote
        address = $slot[] == C_NULL ? resolve!($slot, $(QuoteNode(name))) : $slot[]
        $(hold...)
        GC.@preserve $(held...) begin
            $(pass...)
            state = ccall(:jl_gc_safe_enter, Int8, ())
            value = ccall(address, $(esc(result)), ($(types...),), $(passed...))
            ccall(:jl_gc_safe_leave, Cvoid, (Int8,), state)
        end
        value
    end
end

"A `Ref` to a `T` whose bytes are all 0."
function zeroed(::Type{T}) where {T}
    value = Ref{T}()
    ccall(:memset, Ptr{Cvoid}, (Ptr{T}, Cint, Csize_t), value, 0, sizeof(T))
    return value
end
