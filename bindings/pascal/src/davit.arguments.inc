// Part of unit Davit.Kernels: Pascal values as a launch's arguments. An array of const would not
// do: Free Pascal releases an interface that a function returns before such an array is used.

class function TDavitArg.Make(AKind: TDavitArgumentKind; ADType: TDavitDType;
  const AHeld: IDavitPlace; AInteger: Int64; AReal: Double): TDavitArg;
begin
  Result.FHeld := AHeld;
  Result.FBytes := nil;
  Result.FRaw := Default(TDavitArgument);
  Result.FRaw.struct_size := SizeOf(TDavitArgument);
  Result.FRaw.kind := AKind;
  Result.FRaw.dtype := ADType;
  Result.FRaw.integer := AInteger;
  Result.FRaw.real := AReal;
end;

class operator TDavitArg.Implicit(const ATensor: IDavitTensor): TDavitArg;
begin
  if (ATensor <> nil) and ATensor.IsReadOnly then
    Result := Reads(ATensor)
  else
    Result := Make(TDavitArgumentKind.Write, TDavitDType.Same, ATensor);
end;

class operator TDavitArg.Implicit(AValue: Int64): TDavitArg;
begin
  Result := Number(AValue, TDavitDType.Same);
end;

class operator TDavitArg.Implicit(AValue: Double): TDavitArg;
begin
  Result := Number(AValue, TDavitDType.Same);
end;

class operator TDavitArg.Implicit(AValue: Boolean): TDavitArg;
begin
  Result := Make(TDavitArgumentKind.Integer, TDavitDType.Same, nil, Ord(AValue));
end;

class function TDavitArg.Reads(const ATensor: IDavitTensor): TDavitArg;
begin
  Result := Make(TDavitArgumentKind.Read, TDavitDType.Same, ATensor);
end;

class function TDavitArg.Strided(const ATensor: IDavitTensor): TDavitArg;
begin
  if (ATensor <> nil) and ATensor.IsReadOnly then
    Result := Make(TDavitArgumentKind.ReadStrided, TDavitDType.Same, ATensor)
  else
    Result := Make(TDavitArgumentKind.WriteStrided, TDavitDType.Same, ATensor);
end;

class function TDavitArg.Number(AValue: Int64; ADType: TDavitDType): TDavitArg;
begin
  case ADType of
    TDavitDType.Float16, TDavitDType.BFloat16, TDavitDType.Float32, TDavitDType.Float64:
      Result := Make(TDavitArgumentKind.Real, ADType, nil, 0, AValue);
  else
    Result := Make(TDavitArgumentKind.Integer, ADType, nil, AValue);
  end;
end;

class function TDavitArg.Number(AValue: Double; ADType: TDavitDType): TDavitArg;
begin
  Result := Make(TDavitArgumentKind.Real, ADType, nil, 0, AValue);
end;

class function TDavitArg.Bytes(const AValue; ASize: Integer): TDavitArg;
begin
  Result := Make(TDavitArgumentKind.Bytes, TDavitDType.Same);
  SetLength(Result.FBytes, ASize);
  Move(AValue, Pointer(Result.FBytes)^, ASize);
  Result.FRaw.bytes := Pointer(Result.FBytes);
  Result.FRaw.byte_count := ASize;
end;

class function TDavitArg.Random(const ARng: IDavitRng; ACount: Int64;
  ADType: TDavitDType): TDavitArg;
begin
  Result := Make(TDavitArgumentKind.Random, ADType, ARng, ACount);
end;
