module DavitStaticArraysExt

using Davit: DavitStyle
using StaticArrays: StaticArrayStyle

Broadcast.BroadcastStyle(style::DavitStyle, ::StaticArrayStyle) = style

end
