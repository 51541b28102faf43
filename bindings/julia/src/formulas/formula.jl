"""
    Formula(text)
    (formula::Formula)([names]; out, size, shard, device, names...)

A text in Davit's formula language, read once. Calling it is as [`evaluate`](@ref). A mistake in the
text throws a `DavitError` with its line and column. Its field `arguments` has the names that it
needs.
"""
struct Formula <: Resource
    handle::Handle
    text::String
    arguments::Vector{Symbol}
    result_count::Int

    function Formula(text::AbstractString)
        handle = API.formula_create(String(text))
        info = API.formula_get_info(handle)
        names = [Symbol(API.formula_get_argument(handle, i - 1)[1]) for i in 1:info.argument_count]
        return new(handle, text, names, info.result_count)
    end
end

Base.show(io::IO, formula::Formula) = print(io, "Formula(", repr(formula.text), ")")

function Serialization.serialize(stream::AbstractSerializer, formula::Formula)
    Serialization.serialize_type(stream, Formula)
    return serialize(stream, formula.text)
end

Serialization.deserialize(stream::AbstractSerializer, ::Type{Formula}) =
    Formula(deserialize(stream))

"The names and values of a call. `more` may hold others, and the library reports what is missing."
function arguments_for(formula::Formula, @nospecialize(more), @nospecialize(given::NamedTuple))
    names = Symbol[keys(given)...]
    values = Any[adaptive(getfield(given, name)) for name in names]
    for name in formula.arguments
        key = more isa AbstractDict && !haskey(more, name) ? String(name) : name
        haskey(more, key) && !(name in names) || continue
        push!(names, name)
        push!(values, adaptive(more[key]))
    end
    return names, values
end

function calling(f, formula::Formula, more, given, out, size, shard, device)
    @nospecialize
    names, values = arguments_for(formula, more, given)
    outs = out === nothing ? Any[] : out isa Tuple ? Any[out...] : Any[out]
    dims = size === nothing ? nothing : Int[size...]
    return calling(site_for(Any[values; outs], device)) do call
        f(call, c_call!(call, names, values, outs, dims, shard), outs)
    end
end

function (formula::Formula)(
    more::Union{NamedTuple,AbstractDict} = (;);
    out = nothing,
    size = nothing,
    shard::Union{Shard,Nothing} = nothing,
    device = nothing,
    names...,
)
    return calling(formula, more, values(names), out, size, shard, device) do call, c_call, outs
        run_text(formula, call, c_call, outs)
    end
end

function run_text(formula::Formula, call::Call, c_call::Raw.davit_formula_call, outs::Vector{Any})
    handles = Base.zeros(UInt64, formula.result_count)
    API.formula_run(formula, c_call, handles)
    made = map(owned, handles)
    copy_outs_back!(call)
    results = Any[h === NO_HANDLE ? outs[i] : fresh(DavitArray, h) for (i, h) in enumerate(made)]
    return length(results) == 1 ? only(results) : Tuple(results)
end

"""
    evaluate(text, [names]; out, size, shard, device, names...)

Runs a text in Davit's formula language, which has loops and draws. It gives a `DavitArray`, or a
tuple of them for several results; `x[]` reads one that has no axes. The work is queued on this
task's stream. Recent texts stay compiled.

An argument is an array, a number or a `DavitRNG`. `Int`s and `Float64`s adapt to the arrays that
they meet, and other numbers keep their type. `names` is a named tuple or dictionary of further
arguments, and may hold ones that the text does not use.

`out` is an array to fill, or a tuple with one or `nothing` for each result. `size` is that of the
draws where no array gives it, and `shard = (dims, first)` places it in a whole. It runs on
`device`, else on the GPU of any array; an array that lies elsewhere is copied for the call.

A text is the same in every language, so **inside it axes and indices are C's**: they count from 0,
and `axis=-1` is Julia's first.
"""
function evaluate(text::AbstractString, more::Union{NamedTuple,AbstractDict} = (;); options...)
    formula = Formula(text)
    try
        return formula(more; options...)
    finally
        release!(formula.handle)
    end
end

"""
    describe_results(formula, [names]; options...)

The `eltype`, `size` and `device` that each result of that call would have. Nothing runs.
"""
function describe_results(
    formula::Formula,
    more::Union{NamedTuple,AbstractDict} = (;);
    out = nothing,
    size = nothing,
    shard::Union{Shard,Nothing} = nothing,
    device = nothing,
    names...,
)
    return calling(formula, more, values(names), out, size, shard, device) do call, c_call, _
        map(1:formula.result_count) do index
            info = API.formula_describe(formula, c_call, index - 1)
            size = reverse(info.shape[1:info.rank])
            (; eltype = element_type(info.dtype), size, device = device_holding(call.site.place))
        end
    end
end
