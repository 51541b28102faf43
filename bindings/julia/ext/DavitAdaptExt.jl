module DavitAdaptExt

using Adapt: Adapt
using Davit: Davit, AbstractDevice, DavitArray, DavitRNG

Adapt.adapt_storage(device::AbstractDevice, x::AbstractArray) = Davit.move_for_rule(x, device)
Adapt.adapt_storage(device::AbstractDevice, rng::DavitRNG) = Davit.move_for_rule(rng, device)
Adapt.adapt_storage(::Type{A}, x::AbstractArray) where {A<:DavitArray} = convert(A, x)

# Davit moves what Adapt's own rules cover, in one batch. So it does a StructArray, whose rule
# refuses to change the type of its floats.
function is_general(method::Method)
    owner = Base.moduleroot(method.module)
    owner in (Adapt, @__MODULE__) || nameof(owner) === :StructArraysAdaptExt ||
        owner === Base.get_extension(Adapt, nameof(owner))
end

function Davit.has_adapt_rule(::Val{:Adapt}, @nospecialize(x), device::AbstractDevice)
    types = Tuple{typeof(device),typeof(x)}
    return any((Adapt.adapt_structure, Adapt.adapt_storage)) do f
        hasmethod(f, types) && !is_general(which(f, types))
    end
end

Davit.apply_adapt_rule(device::AbstractDevice, @nospecialize(x)) = Adapt.adapt(device, x)

end
