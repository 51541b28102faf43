module DavitFillArraysExt

using Davit: Davit
using FillArrays: AbstractFill, OneElement

# They store no elements, but stand for arrays. MLDataDevices fills them in on a GPU too.
Davit.is_dense(x::Union{AbstractFill,OneElement}) = Davit.is_storable(eltype(x))

end
