// Part of unit Davit: formulas.

type
  TCallSettings = record
    Shape, WholeShape, Origin: TDavitAxes;
    HasShape, HasShard: Boolean;
    Outs: TDavitTensors;
    Place: IDavitPlace;
    Stream: IDavitStream;
  end;

  // A call, with all that it points to.
  TCall = record
    Raw: TDavitFormulaCall;
    Operands: TOperands;
    Outs: TDavitHandles;
    Shard: TDavitShard;
    // What a shape of no axes points to, since nil would mean no shape.
    NoExtent: Int64;
  end;

  // Never changes once it is handed out, so threads can share it.
  TFormula = class(TInterfacedObject, IDavitFormula)
  private
    FCompiled: IDavitPlace;
    FText: string;
    FResultCount: Integer;
    FSettings: TCallSettings;
    function Duplicate: TFormula;
    procedure Prepare(var ACall: TCall; const AArguments: array of TDavitNamed);
  public
    function GetHandle: TDavitHandle;
    function GetText: string;
    function GetArgumentNames: TStringDynArray;
    function GetResultCount: Integer;
    function WithShape(const AShape: array of Int64): IDavitFormula;
    function WithShard(const AWholeShape, AOrigin: array of Int64): IDavitFormula;
    function WithOut(const ATensors: array of IDavitTensor): IDavitFormula;
    function WithStream(const AStream: IDavitStream): IDavitFormula;
    function WithPlace(const APlace: IDavitPlace): IDavitFormula;
    function Run(const AArguments: array of TDavitNamed): IDavitTensor;
    function RunAll(const AArguments: array of TDavitNamed): TDavitTensors;
    function Describe(const AArguments: array of TDavitNamed; AIndex: Integer): TDavitResultInfo;
  end;

function TFormula.GetHandle: TDavitHandle;
begin
  Result := FCompiled.Handle;
end;

function TFormula.GetText: string;
begin
  Result := FText;
end;

function TFormula.GetArgumentNames: TStringDynArray;
var
  Name: string;
  Flags: UInt32;
  I: Integer;
begin
  Result := nil;
  SetLength(Result, DavitFormulaGetInfo(GetHandle).argument_count);
  for I := 0 to High(Result) do
  begin
    DavitFormulaGetArgument(GetHandle, I, Name, Flags);
    Result[I] := Name;
  end;
end;

function TFormula.GetResultCount: Integer;
begin
  Result := FResultCount;
end;

function TFormula.Duplicate: TFormula;
begin
  Result := TFormula.Create;
  Result.FCompiled := FCompiled;
  Result.FText := FText;
  Result.FResultCount := FResultCount;
  Result.FSettings := FSettings;
end;

function TFormula.WithShape(const AShape: array of Int64): IDavitFormula;
var
  Changed: TFormula;
begin
  Changed := Duplicate;
  Changed.FSettings.Shape := AxesOf(AShape, Length(AShape));
  Changed.FSettings.HasShape := True;
  Result := Changed;
end;

function TFormula.WithShard(const AWholeShape, AOrigin: array of Int64): IDavitFormula;
var
  Changed: TFormula;
begin
  RequireLength('origin', Length(AOrigin), 'the shape', Length(AWholeShape));
  Changed := Duplicate;
  Changed.FSettings.WholeShape := AxesOf(AWholeShape, Length(AWholeShape));
  Changed.FSettings.Origin := AxesOf(AOrigin, Length(AOrigin));
  Changed.FSettings.HasShard := True;
  Result := Changed;
end;

function TFormula.WithOut(const ATensors: array of IDavitTensor): IDavitFormula;
var
  Changed: TFormula;
  I: Integer;
begin
  if Length(ATensors) <> FResultCount then
    Refuse('out has %d tensors; expected %d, one or nil for each result',
      [Length(ATensors), FResultCount]);
  Changed := Duplicate;
  SetLength(Changed.FSettings.Outs, FResultCount);
  for I := 0 to High(ATensors) do
    Changed.FSettings.Outs[I] := ATensors[I];
  Result := Changed;
end;

function TFormula.WithStream(const AStream: IDavitStream): IDavitFormula;
var
  Changed: TFormula;
begin
  Changed := Duplicate;
  Changed.FSettings.Stream := AStream;
  Result := Changed;
end;

function TFormula.WithPlace(const APlace: IDavitPlace): IDavitFormula;
var
  Changed: TFormula;
begin
  Changed := Duplicate;
  Changed.FSettings.Place := APlace;
  Result := Changed;
end;

procedure TFormula.Prepare(var ACall: TCall; const AArguments: array of TDavitNamed);
begin
  ACall.Operands := OperandsOf(AArguments);
  ACall.Raw.operands := Pointer(ACall.Operands.Items);
  ACall.Raw.operand_count := Length(AArguments);
  ACall.Outs := HandlesOf(FSettings.Outs);
  ACall.Raw.out_ := Pointer(ACall.Outs);
  ACall.Raw.out_count := Length(ACall.Outs);
  ACall.Raw.rank := Length(FSettings.Shape);
  ACall.Raw.shape := Pointer(FSettings.Shape);
  if FSettings.HasShape and (FSettings.Shape = nil) then
    ACall.Raw.shape := @ACall.NoExtent;
  ACall.Shard := ShardOf(FSettings.WholeShape, FSettings.Origin);
  if FSettings.HasShard then
    ACall.Raw.shard := @ACall.Shard;
  ACall.Raw.place := HandleOf(FSettings.Place);
  ACall.Raw.stream := HandleOf(FSettings.Stream);
end;

function TFormula.Run(const AArguments: array of TDavitNamed): IDavitTensor;
begin
  if FResultCount <> 1 then
    Refuse('the formula has %d results; expected 1, so call RunAll', [FResultCount]);
  Result := RunAll(AArguments)[0];
end;

function TFormula.RunAll(const AArguments: array of TDavitNamed): TDavitTensors;
var
  Call: TCall;
  Handles: TDavitHandles;
  I: Integer;
begin
  Call := Default(TCall);
  Prepare(Call, AArguments);
  Handles := nil;
  SetLength(Handles, FResultCount);
  DavitFormulaRun(GetHandle, Call.Raw, Handles);
  Result := TensorsFromHandles(Handles);
  for I := 0 to High(FSettings.Outs) do
    if FSettings.Outs[I] <> nil then
      Result[I] := FSettings.Outs[I];
end;

function TFormula.Describe(const AArguments: array of TDavitNamed;
  AIndex: Integer): TDavitResultInfo;
var
  Call: TCall;
  Info: TDavitTensorInfo;
begin
  Call := Default(TCall);
  Prepare(Call, AArguments);
  Info := DavitFormulaDescribe(GetHandle, Call.Raw, AIndex);
  Result.DType := Info.dtype;
  Result.Shape := AxesOf(Info.shape, Info.rank);
  Result.ByteCount := Info.byte_count;
end;

class function TDavit.Formula(const AText: string): IDavitFormula;
var
  Compiled: IDavitPlace;
  ResultCount: Integer;
  Made: TFormula;
begin
  Compiled := TDavitObject.Create(DavitFormulaCreate(AText));
  ResultCount := DavitFormulaGetInfo(Compiled.Handle).result_count;
  Made := TFormula.Create;
  Made.FCompiled := Compiled;
  Made.FText := AText;
  Made.FResultCount := ResultCount;
  Result := Made;
end;

class function TDavit.Formula(const ALines: array of string): IDavitFormula;
var
  Text: string;
  I: Integer;
begin
  Text := '';
  for I := 0 to High(ALines) do
    if I = 0 then
      Text := ALines[I]
    else
      Text := Text + #10 + ALines[I];
  Result := Formula(Text);
end;

class function TDavit.Evaluate(const AText: string; const AArguments: array of TDavitNamed;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := Formula(AText).WithStream(AStream).Run(AArguments);
end;
