module DavitFunctorsExt

using Davit: Davit, DavitArray
using Functors: Functors

# Rebuilding these from their fields would give a dead handle, or lose a device's float type.
Functors.@leaf Davit.Handle
Functors.@leaf Davit.Resource
Functors.@leaf Davit.AbstractDevice
Functors.@leaf DavitArray
Functors.@leaf DavitArray{<:Number}

function Davit.functor_of(::Val{:Functors}, @nospecialize(x))
    types = Tuple{Type{typeof(x)},typeof(x)}
    hasmethod(Functors.functor, types) && which(Functors.functor, types).module !== Functors ||
        return nothing
    children, rebuild = Functors.functor(typeof(x), x)
    children isa Union{Tuple,NamedTuple} || return Any[children], rebuild ∘ only
    return Davit.children(children), parts -> rebuild(Davit.rebuild(children, parts))
end

end
