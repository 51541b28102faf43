// Part of unit Davit: Pascal values as the library's operands.

type
  // The operands point into the names, so they live as long as the record.
  TOperands = record
    Names: array of RawByteString;
    Items: array of TDavitOperand;
  end;

procedure Refuse(const AMessage: string; const AArguments: array of const);
begin
  raise EDavitError.Create(TDavitCode.InvalidArgument, Format(AMessage, AArguments));
end;

procedure TDavitValue.Assign(AKind: TDavitOperandKind; ABits: Int64; const AHeld: IDavitPlace);
begin
  FHeld := AHeld;
  FKind := AKind;
  FDType := TDavitDType.Same;
  FBits := ABits;
end;

// The handle is read only now, as that is when a generator gives back what it has drawn ahead.
function TDavitValue.ToOperand: TDavitOperand;
begin
  Result := Default(TDavitOperand);
  Result.struct_size := SizeOf(Result);
  Result.kind := FKind;
  Result.dtype := FDType;
  Result.handle := HandleOf(FHeld);
  Result.integer := FBits;
  Move(FBits, Result.real, SizeOf(Double));
end;

class operator TDavitValue.Implicit(const ATensor: IDavitTensor): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Handle, 0, ATensor);
end;

class operator TDavitValue.Implicit(const ARng: IDavitRng): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Handle, 0, ARng);
end;

class operator TDavitValue.Implicit(AValue: Int64): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Integer, AValue);
end;

class operator TDavitValue.Implicit(AValue: UInt64): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Integer, Int64(AValue));
  if Result.FBits < 0 then
    Result.FDType := TDavitDType.UInt64;
end;

class operator TDavitValue.Implicit(AValue: Double): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Real, PInt64(@AValue)^);
end;

{$IFDEF FPC}
class operator TDavitValue.Implicit(AValue: Single): TDavitValue;
var
  Wide: Double;
begin
  Wide := AValue;
  Result := Wide;
end;
{$ENDIF}

class operator TDavitValue.Implicit(AValue: Boolean): TDavitValue;
begin
  Result.Assign(TDavitOperandKind.Integer, Ord(AValue));
  Result.FDType := TDavitDType.Bool;
end;

class operator TDavitValue.Implicit(const AValue: Variant): TDavitValue;
var
  Truth: Boolean;
  Unsigned: UInt64;
  Whole: Int64;
  Wide: Double;
  Held: IDavitPlace;
begin
  if VarIsType(AValue, varBoolean) then
  begin
    Truth := AValue;
    Result := Truth;
  end
  else if VarIsType(AValue, varUInt64) then
  begin
    Unsigned := AValue;
    Result := Unsigned;
  end
  else if VarIsOrdinal(AValue) then
  begin
    Whole := AValue;
    Result := Whole;
  end
  else if VarIsFloat(AValue) then
  begin
    Wide := AValue;
    Result := Wide;
  end
  else if VarIsType(AValue, varUnknown) and VarSupports(AValue, IDavitPlace, Held) then
    Result.Assign(TDavitOperandKind.Handle, 0, Held)
  else
    Refuse('a Variant holds %s; expected a number, a Boolean, a tensor or a generator',
      [VarTypeAsText(VarType(AValue))]);
end;

function Named(const AName: string; const AValue: TDavitValue): TDavitNamed;
begin
  Result.Name := AName;
  Result.Value := AValue;
end;

procedure RefuseNil(AName: string; AIndex: Integer);
begin
  if AName = '' then
    AName := Format('parameter %d', [AIndex + 1]);
  raise EDavitError.Create(TDavitCode.InvalidHandle,
    Format('%s is nil; expected a tensor, a generator or a number', [AName]));
end;

// One whose name is '' stands for the argument at its own index.
function OperandsOf(const AArguments: array of TDavitNamed): TOperands;
var
  I: Integer;
begin
  Result := Default(TOperands);
  SetLength(Result.Names, Length(AArguments));
  SetLength(Result.Items, Length(AArguments));
  for I := 0 to High(AArguments) do
  begin
    if (AArguments[I].Value.FKind = TDavitOperandKind.Handle)
      and (AArguments[I].Value.FHeld = nil) then
      RefuseNil(AArguments[I].Name, I);
    Result.Names[I] := ToUtf8(AArguments[I].Name, 'name');
    Result.Items[I] := AArguments[I].Value.ToOperand;
    Result.Items[I].name := NilIfEmpty(Result.Names[I]);
  end;
end;

// It points into the arrays.
function ShardOf(const AWholeShape, AOrigin: TDavitAxes): TDavitShard;
begin
  Result := Default(TDavitShard);
  Result.struct_size := SizeOf(Result);
  Result.shape := Pointer(AWholeShape);
  Result.origin := Pointer(AOrigin);
  Result.rank := Length(AWholeShape);
end;
