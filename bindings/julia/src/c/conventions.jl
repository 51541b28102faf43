# Julia's spelling of C's structs, enumerations and flags.

"The fields of an `_info` struct, with strings for texts and `Bool`s for what is 1 or 0."
function describe(@nospecialize(info))
    fields = Pair{Symbol,Any}[]
    for name in fieldnames(typeof(info))[2:end]
        value = getfield(info, name)
        value isa Cstring && (value = API.text_of(value))
        startswith(String(name), r"is_|supports_") && (value = value != 0)
        push!(fields, name => value)
    end
    return (; fields...)
end

"The constant that a `Symbol` stands for in `choices`, as the argument called `what`."
function constant_for(choices::NamedTuple, name::Symbol, what::String)
    haskey(choices, name) && return choices[name]
    expected = join(map(repr, keys(choices)), ", ", " or ")
    throw(ArgumentError("$what is $(repr(name)), but must be $expected"))
end

"The reverse of `constant_for`. A value from a later library is `:unknown`."
name_for(choices::NamedTuple, value::Integer) = something(findfirst(==(value), choices), :unknown)

flag_if(condition::Bool, flag::UInt32) = condition ? flag : UInt32(0)
