# Reductions. Each is one formula, along with the function that it applies first.

"The axes that a reduction covers, in arrays of the size `dims`."
struct Span
    dims::Vector{Int}
    # Julia's numbers for them, or nothing if the result is one value.
    axes::Union{Vector{Int},Nothing}
end

Span(@nospecialize(x::AbstractArray), ::Colon) = Span(Int[size(x)...], nothing)

function Span(@nospecialize(x::AbstractArray), @nospecialize(dims))
    all(axis -> axis isa Integer && axis >= 1, dims) ||
        throw(ArgumentError("dims is $dims, but must be integers from 1 up"))
    return Span(Int[size(x)...], Int[axis for axis in 1:ndims(x) if axis in dims])
end

covers_nothing(span::Span) = span.axes !== nothing && isempty(span.axes)

# A formula cannot reduce over no axes, so it is given one more, of length 1.
formula_size(span::Span) = covers_nothing(span) ? [span.dims; 1] : span.dims

function result_size((; dims, axes)::Span)
    return axes === nothing ? Int[] : Int[i in axes ? 1 : dims[i] for i in eachindex(dims)]
end

function axis_text(span::Span)
    span.axes === nothing && return ""
    covers_nothing(span) && return ", axis=0"
    return ", axis=($(join(-span.axes, ", ")),), keepdims=true"
end

"Emits the formula's reduction `name`. `more` is further keywords, which may use `#2`."
function fold!(tape::Tape, span::Span, T::Type, name::String, value, more::String = "", inputs...)
    @nospecialize
    terms = traced!(tape, value)
    if (!terms.varies || covers_nothing(span)) && !isempty(formula_size(span))
        # A value has its own shape, and index() has the formula's.
        terms = emit!(tape, terms.type, "where(index(0) < 0, #1, #1)", Any[terms])
    end
    return emit!(tape, T, "$name(#1$(axis_text(span))$more)", Any[terms, inputs...])
end

"""
Reduces `f` of the elements of `arrays`. `finish(tape, span, value)` gives a list of results, and
`on_arrays` does the whole job for `Array`s. Several results come as a tuple.
"""
function reduction(finish, on_arrays, f, arrays::Vector{Any}, dims)
    @nospecialize
    looped() = on_arrays(map(on_host, arrays)...)
    # Base knows what is neutral, and what is an error.
    any(isempty, arrays) && return placed_like(looped(), arrays)
    return traced_or_looped(looped, "reduction", arrays) do
        tape, sources = Tape(), paired(arrays)
        span = Span(sources[1], dims)
        values = finish(tape, span, trace_elements!(tape, f, sources))::Vector{Any}
        results = stored(tape, values, formula_size(span), result_size(span))
        span.axes === nothing && map!(take_value!, results, results)
        return length(results) == 1 ? only(results) : Tuple(results)
    end
end

placed_like(result, ::Vector{Any}) = result
placed_like(results::Tuple, arrays::Vector{Any}) = map(x -> placed_like(x, arrays), results)

function placed_like(result::Union{Array,BitArray}, arrays::Vector{Any})
    is_storable(eltype(result)) || return result
    return DavitArray(result; device = site_for(arrays).place)
end

function real_type(tape::Tape, @nospecialize(value))
    return is_element(type_of(value)) ? type_of(value) : refuse(tape, "reduces $(type_of(value))s")
end

function require_bool(tape::Tape, @nospecialize(value))
    return type_of(value) === Bool ? value : refuse(tape, "takes a $(type_of(value)) for a Bool")
end

"Gives `fold(part)` for a real value, or for both parts of a complex one."
function by_parts(fold, @nospecialize(value))
    type_of(value) <: Complex || return fold(value)
    parts = Any[fold(part) for part in fields_of(value)]
    return Composite(Complex{type_of(parts[1])}, parts)
end

const NO_INIT = Base._InitialValue()

"The type that Base's running total settles on, for terms of type `T`."
function sum_type(@nospecialize(op), @nospecialize(T), @nospecialize(init))
    # Floats that are only for storage have no arithmetic on the host.
    T <: AbstractFloat && return init === NO_INIT ? T : promote_type(T, typeof(init))
    total = op(init === NO_INIT ? zero(T) : init, zero(T))
    return typeof(op(total, zero(T)))
end

function fold_sum!(tape::Tape, span::Span, op, value, init)
    @nospecialize
    T = type_of(value)
    is_element(T <: Complex ? real(T) : T) || refuse(tape, "reduces $(T)s")
    init === NO_INIT || init isa Number || refuse(tape, "starts from a $(typeof(init))")
    R = sum_type(op, T, init)
    terms = R <: Complex ? trace!(tape, Any[complex, value]) : value
    return by_parts(part -> fold!(tape, span, real(R), "sum", part, ", dtype=#T"), terms)
end

function fold_by!(tape::Tape, span::Span, op, value, init)
    @nospecialize
    if op === Base.add_sum || op === (+)
        return fold_sum!(tape, span, op, value, init)
    elseif op === max || op === min
        return fold!(tape, span, real_type(tape, value), String(nameof(op)), value)
    elseif type_of(value) === Bool && op in (&, |, *, Base.mul_prod)
        return fold!(tape, span, Bool, op === (|) ? "any" : "all", value)
    end
    refuse_operator(tape, op)
end

function refuse_operator(tape::Tape, @nospecialize(op))
    name = op === Base.mul_prod ? (*) : op
    refuse(tape, "reduces by `$name`, where Davit has only +, max, min, and for Bools & and |")
end

function with_init!(tape::Tape, span::Span, op, result, init)
    @nospecialize
    init === NO_INIT && return result
    both = trace!(tape, Any[op, init, result])
    return span.axes === nothing ? both : trace!(tape, Any[convert, typeof(init), both])
end

init_keyword(@nospecialize(init)) = init === NO_INIT ? (;) : (; init)

function map_and_reduce(f, op, arrays::Vector{Any}, dims, init)
    @nospecialize
    on_arrays(hosts...) = mapreduce(f, op, hosts...; dims, init_keyword(init)...)
    return reduction(on_arrays, f, arrays, dims) do tape, span, value
        Any[with_init!(tape, span, op, fold_by!(tape, span, op, value, init), init)]
    end
end

# Base's sum, maximum, minimum, prod and reduce all end here.
function Base.mapreduce(f, op, x::Computable; dims = :, init = NO_INIT)
    return map_and_reduce(f, op, Any[x], dims, init)
end

function Base.mapreduce(
    f,
    op,
    x::Computable,
    y::KnownArray,
    more::KnownArray...;
    dims = :,
    init = NO_INIT,
)
    return map_and_reduce(f, op, Any[x, y, more...], dims, init)
end

# And here sum!, maximum! and the like.
function Base.mapreducedim!(f, op, destination::Union{DavitArray,Array}, x::DavitArray)
    Base.check_reducedims(destination, x)
    isempty(x) && return destination
    if !(op in (Base.add_sum, +, max, min, &, |))
        host = on_host(destination)
        looped() = copyto!(destination, Base.mapreducedim!(f, op, host, Array(x)))
        traced() = refuse_operator(Tape(), op)
        return traced_or_looped(traced, looped, "reduction", Any[x])
    end
    dims = [axis for axis in 1:ndims(x) if size(destination, axis) == 1]
    init = op in (Base.add_sum, +) ? zero(eltype(destination)) : NO_INIT
    reduced = reshape(map_and_reduce(f, op, Any[x], dims, init), size(destination))
    return destination .= op.(destination, reduced)
end

function test_elements(reduce, f, x, dims)
    @nospecialize
    return reduction(host -> reduce(f, host; dims), f, Any[x], dims) do tape, span, value
        Any[fold!(tape, span, Bool, String(nameof(reduce)), require_bool(tape, value))]
    end
end

for reduce in (:any, :all)
    @eval Base.$reduce(x::Computable; dims = :) = test_elements($reduce, identity, x, dims)
    @eval Base.$reduce(f::Function, x::Computable; dims = :) = test_elements($reduce, f, x, dims)
end

Base.in(value::Number, x::Computable) = any(==(value), x)

function Base.count(f, x::Computable; dims = :, init = 0)
    return reduction(host -> count(f, host; dims, init), f, Any[x], dims) do tape, span, value
        total = fold_sum!(tape, span, +, require_bool(tape, value), init)
        Any[init === 0 ? total : with_init!(tape, span, +, total, init)]
    end
end

function Base.extrema(f, x::Computable; dims = :, init = NO_INIT)
    on_arrays(host) = extrema(f, host; dims, init_keyword(init)...)
    return reduction(on_arrays, f, Any[x], dims) do tape, span, value
        starts = init === NO_INIT ? (init, init) : init
        bounds = map((min, max), starts) do op, start
            with_init!(tape, span, op, fold_by!(tape, span, op, value, start), start)
        end
        Any[tuple_of(Any[bounds...])]
    end
end

Base.extrema(x::Computable; options...) = extrema(identity, x; options...)

"The offset of the first element that `isequal`s `best`, among those that gave it."
function offset_of_best!(tape::Tape, span::Span, value, best)
    @nospecialize
    offset, step = emit!(tape, Int, "#T(0)", Any[]), 1
    for (axis, extent) in enumerate(span.dims)
        offset = emit!(tape, Int, "#1 + index(-$axis) * #2", Any[offset, step])
        step *= extent
    end
    is_best = trace!(tape, Any[isequal, value, best])
    candidate = emit!(tape, Int, "where(#1, #2, #3)", Any[is_best, offset, step])
    return fold!(tape, span, Int, "min", Traced(Int, candidate.id, true))
end

"One of the `keys` of an array of the size `dims`, from its offset."
function key_at!(tape::Tape, offset::Traced, dims::Vector{Int})
    length(dims) == 1 && return emit!(tape, Int, "#1 + 1", Any[offset])
    steps = cumprod([1; dims])
    indices = map(eachindex(dims)) do axis
        emit!(tape, Int, "#1 // #2 % #3 + 1", Any[offset, steps[axis], dims[axis]])
    end
    return Composite(CartesianIndex{length(dims)}, Any[tuple_of(Any[indices...])])
end

function find_extreme(find, name::String, f, x, dims)
    @nospecialize
    ndims(x) == 0 && return find(f, on_host(x); dims)
    return reduction(host -> find(f, host; dims), f, Any[x], dims) do tape, span, value
        best = fold!(tape, span, real_type(tape, value), name, value)
        offset = span.axes === nothing ? fold!(tape, span, Int, "arg$name", value) :
                 offset_of_best!(tape, span, value, best)
        Any[best, key_at!(tape, offset, span.dims)]
    end
end

for (find, name) in (:findmax => "max", :findmin => "min")
    @eval Base.$find(x::Computable; dims = :) = find_extreme($find, $name, identity, x, dims)
    @eval Base.$find(f, x::Computable; dims = :) = find_extreme($find, $name, f, x, dims)
end

Base.argmax(f, x::Computable) = @allowscalar x[last(findmax(f, x))]
Base.argmin(f, x::Computable) = @allowscalar x[last(findmin(f, x))]

# A result's size would depend on the values, so these download the mask.
for find in (:findall, :findfirst, :findlast)
    @eval Base.$find(x::DavitArray{Bool}) = $find(Array(x))
    @eval Base.$find(f::Function, x::DavitArray) = $find(on_host(map(f, x)))
end

Base.findall(f::Base.Fix2{typeof(in)}, x::DavitArray) = findall(f, Array(x))
