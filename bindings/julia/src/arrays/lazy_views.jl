# Base's views of a DavitArray, whether they are strided or not.

const DavitParent =
    Union{DavitArray,Transpose{<:Any,<:DavitArray},Adjoint{<:Any,<:DavitArray},PermutedDavitArray}
const ReshapedDavitArray = Base.ReshapedArray{<:Any,<:Any,<:DavitParent}
const DavitSubArray = SubArray{<:Any,<:Any,<:Union{DavitParent,ReshapedDavitArray}}
const TransposedMatrix = Union{Transpose{<:Any,<:DavitMatrix},Adjoint{<:Any,<:DavitMatrix}}
const DavitView = Union{
    Transpose{<:Any,<:DavitArray},
    Adjoint{<:Any,<:DavitArray},
    PermutedDavitArray,
    ReshapedDavitArray,
    DavitSubArray,
}

"The arrays that formulas compute with."
const Computable = Union{DavitArray,DavitView}

"A `DavitArray` of the same elements: a view if one will do, else a copy."
strided(x::DavitArray) = x
strided(x::AbstractArray) = can_wrap(x) ? wrap(x) : gathered(x)

gathered(x::SubArray) = gather(strided(parent(x)), Any[x.indices...])
gathered(x::Base.ReshapedArray) = reshaped(strided(parent(x)), size(x))
gathered(x::Transpose{<:Number}) = wrap(transpose(strided(parent(x))))
gathered(x::Adjoint{<:Number}) = conj.(transpose(strided(parent(x))))
gathered(x::AbstractArray) = DavitArray(Array(x); device = innermost(x))

"An `Array` in place of a `DavitArray` or a view of one. Anything else stays."
on_host(@nospecialize(x)) = x isa Computable ? Array(strided(x)) : x
