// Part of unit Davit: a tensor's reductions and gathers.

// A reduction's keywords, and its closing bracket.
function Over(const AAxes: array of Int32; AKeepDims: Boolean): string;
var
  I: Integer;
begin
  Result := '';
  for I := 0 to High(AAxes) do
    if I = 0 then
      Result := Format('%d', [AAxes[I]])
    else
      Result := Format('%s, %d', [Result, AAxes[I]]);
  Result := ', axis=(' + Result + ')';
  if AKeepDims then
    Result := Result + ', keepdims=true';
  Result := Result + ')';
end;

// The caller has written no text, so a refusal neither points into one nor quotes it.
function EvaluateOwn(const AText: string; const AArguments: array of TDavitNamed;
  const AStream: IDavitStream): IDavitTensor;
var
  Cause: string;
begin
  try
    Result := TDavit.Evaluate(AText, AArguments, AStream);
  except
    on E: EDavitError do
    begin
      if Pos('line 1, column ', E.Message) = 1 then
      begin
        Cause := Copy(E.Message, Pos(': ', E.Message) + 2, MaxInt);
        E.Message := Copy(Cause, 1, Pos(#10, Cause + #10) - 1);
      end;
      raise;
    end;
  end;
end;

function TTensor.Reduce(const AText: string; const AStream: IDavitStream): IDavitTensor;
begin
  Result := EvaluateOwn(AText, [Named('x', IDavitTensor(Self))], AStream);
end;

function TTensor.Sum(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('sum(x)', AStream);
end;

function TTensor.Sum(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('sum(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.Mean(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('mean(x)', AStream);
end;

function TTensor.Mean(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('mean(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.Variance(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('var(x, ddof=1)', AStream);
end;

function TTensor.Variance(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('var(x, ddof=1' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.StdDev(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('std(x, ddof=1)', AStream);
end;

function TTensor.StdDev(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('std(x, ddof=1' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.PopnVariance(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('var(x)', AStream);
end;

function TTensor.PopnVariance(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('var(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.PopnStdDev(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('std(x)', AStream);
end;

function TTensor.PopnStdDev(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('std(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.Min(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('min(x)', AStream);
end;

function TTensor.Min(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('min(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.Max(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('max(x)', AStream);
end;

function TTensor.Max(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('max(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.ArgMin(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('argmin(x)', AStream);
end;

function TTensor.ArgMin(AAxis: Integer; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('argmin(x' + Over([AAxis], AKeepDims), AStream);
end;

function TTensor.ArgMax(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('argmax(x)', AStream);
end;

function TTensor.ArgMax(AAxis: Integer; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('argmax(x' + Over([AAxis], AKeepDims), AStream);
end;

function TTensor.Any(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('any(x)', AStream);
end;

function TTensor.Any(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('any(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.All(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('all(x)', AStream);
end;

function TTensor.All(const AAxes: array of Int32; AKeepDims: Boolean;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Reduce('all(x' + Over(AAxes, AKeepDims), AStream);
end;

function TTensor.Clip(const ALow, AHigh: TDavitValue; const AStream: IDavitStream): IDavitTensor;
begin
  Result := EvaluateOwn('clip(x, low, high)',
    [Named('x', IDavitTensor(Self)), Named('low', ALow), Named('high', AHigh)], AStream);
end;

function TTensor.Take(const AIndices: IDavitTensor; AAxis: Integer;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := TensorFromHandle(
    DavitTensorTake(FHandle, HandleOf(AIndices), AAxis, 0, HandleOf(AStream)));
end;

function TTensor.Take(const AIndices: array of Int64; AAxis: Integer;
  const AStream: IDavitStream): IDavitTensor;
var
  Indices: IDavitTensor;
begin
  Indices := TDavit.Empty([Length(AIndices)], TDavitDType.Int64, Self, TDavitMemory.Default,
    AStream);
  if Length(AIndices) > 0 then
    Indices.WriteBuffer(AIndices[0], Indices.ByteCount, AStream);
  Result := Take(Indices, AAxis, AStream);
end;

procedure TTensor.TakeFrom(const ASource, AIndices: IDavitTensor; AAxis: Integer;
  const AStream: IDavitStream);
begin
  DavitTensorTake(HandleOf(ASource), HandleOf(AIndices), AAxis, FHandle, HandleOf(AStream));
end;
