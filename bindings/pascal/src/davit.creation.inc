// Part of unit Davit: making tensors.

class function TDavit.Empty(const AShape: array of Int64; ADType: TDavitDType;
  const APlace: IDavitPlace; AMemory: TDavitMemory; const AStream: IDavitStream): IDavitTensor;
begin
  Result := TensorFromHandle(
    DavitTensorCreate(HandleOf(APlace), AMemory, ADType, AShape, HandleOf(AStream)));
end;

class function TDavit.Zeros(const AShape: array of Int64; ADType: TDavitDType;
  const APlace: IDavitPlace; AMemory: TDavitMemory; const AStream: IDavitStream): IDavitTensor;
begin
  Result := Empty(AShape, ADType, APlace, AMemory, AStream);
  Result.Clear(AStream);
end;

class function TDavit.EmptyLike(const ASource: IDavitTensor; ADType: TDavitDType;
  const APlace: IDavitPlace; AMemory: TDavitMemory; const AStream: IDavitStream): IDavitTensor;
begin
  Result := TensorFromHandle(
    DavitTensorCreateLike(HandleOf(ASource), HandleOf(APlace), AMemory, ADType, HandleOf(AStream)));
end;

class function TDavit.ZerosLike(const ASource: IDavitTensor; ADType: TDavitDType;
  const APlace: IDavitPlace; AMemory: TDavitMemory; const AStream: IDavitStream): IDavitTensor;
begin
  Result := EmptyLike(ASource, ADType, APlace, AMemory, AStream);
  Result.Clear(AStream);
end;

class function TDavit.Wrap(AAddress: Pointer; ADType: TDavitDType;
  const AShape, AStrides: array of Int64; const AOwner: IInterface; AMemory: TDavitMemory;
  AReadOnly: Boolean; const AStream: IDavitStream): IDavitTensor;
const
  Flags: array[Boolean] of TDavitTensorFlags = ([], [TDavitTensorFlag.ReadOnly]);
var
  Owner: Pointer;
  Handle: TDavitHandle;
begin
  Owner := HoldOwner(AOwner);
  try
    Handle := DavitTensorWrap(0, AMemory, AAddress, ADType, AShape, AStrides, Flags[AReadOnly],
      HandleOf(AStream), @ReleaseOwner, Owner);
  except
    ReleaseOwner(Owner);
    raise;
  end;
  Result := TensorFromHandle(Handle);
end;

class function TDavit.Transfer(const ASources: array of IDavitTensor; const APlace: IDavitPlace;
  ADType: TDavitDType; AMemory: TDavitMemory; AFlags: TDavitCopyFlags;
  const AStream: IDavitStream): TDavitTensors;
begin
  Result := TensorsFromHandles(DavitTensorToBatch(HandlesOf(ASources), HandleOf(APlace), AMemory,
    ADType, AFlags, HandleOf(AStream)));
end;

class procedure TDavit.CopyAll(const ADestinations, ASources: array of IDavitTensor;
  const AStream: IDavitStream; AFlags: TDavitCopyFlags);
begin
  DavitTensorCopyBatch(HandlesOf(ADestinations), HandlesOf(ASources), AFlags, HandleOf(AStream));
end;

class function TDavit.DTypeName(ADType: TDavitDType): string;
begin
  Result := DavitDTypeGetName(ADType);
end;

class function TDavit.ParseDType(const AName: string): TDavitDType;
begin
  Result := DavitDTypeParse(AName);
end;
