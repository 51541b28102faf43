// Part of unit Davit: tensors and their loans.

type
  TBorrow = class(TDavitObject, IDavitBorrow)
  private
    FAddress: Pointer;
    FIsOnForeignStream: Boolean;
  public
    destructor Destroy; override;
    function GetAddress: Pointer;
    procedure Finish;
  end;

  TTensor = class(TWork, IDavitTensor)
  private
    function Info: TDavitTensorInfo;
    procedure ReadOne(var AValue; ADType: TDavitDType);
    function Reduce(const AText: string; const AStream: IDavitStream): IDavitTensor;
  public
    function GetDType: TDavitDType;
    function GetMemory: TDavitMemory;
    function GetRank: Integer;
    function GetShape: TDavitAxes;
    function GetStrides: TDavitAxes;
    function GetElementCount: Int64;
    function GetByteCount: Int64;
    function GetAddress: Pointer;
    function GetIsReadOnly: Boolean;
    function GetIsContiguous: Boolean;
    function GetIsHostAccessible: Boolean;
    function Slice(AAxis: Integer; AStart, AStop, AStep: Int64): IDavitTensor;
    function At(AAxis: Integer; AIndex: Int64): IDavitTensor;
    function Permute(const AAxes: array of Int32): IDavitTensor;
    function Reshape(const AShape: array of Int64): IDavitTensor;
    function Broadcast(const AShape: array of Int64): IDavitTensor;
    function Reinterpret(ADType: TDavitDType): IDavitTensor;
    function View(const AShape, AStrides: array of Int64; AOffset: Int64): IDavitTensor;
    function AsReadOnly: IDavitTensor;
    function Transfer(const APlace: IDavitPlace; ADType: TDavitDType; AMemory: TDavitMemory;
      AFlags: TDavitCopyFlags; const AStream: IDavitStream): IDavitTensor;
    function Convert(ADType: TDavitDType; const AStream: IDavitStream): IDavitTensor;
    function Contiguous(const AStream: IDavitStream): IDavitTensor;
    function Clone(const AStream: IDavitStream): IDavitTensor;
    procedure CopyFrom(const ASource: IDavitTensor; const AStream: IDavitStream;
      AFlags: TDavitCopyFlags);
    procedure Fill(AValue: Double; const AStream: IDavitStream); overload;
    procedure Fill(AValue: Int64; const AStream: IDavitStream); overload;
    procedure Clear(const AStream: IDavitStream);
    procedure ReadBuffer(var ABuffer; AByteCount: Int64; const AStream: IDavitStream);
    procedure WriteBuffer(const ABuffer; AByteCount: Int64; const AStream: IDavitStream);
    function Borrow(AFlags: TDavitBorrowFlags; const AStream: IDavitStream): IDavitBorrow;
    procedure FreeStorage;
    function Describe: string;
    procedure SetOwnerStream(const AStream: IDavitStream);
    // In davit.reading.inc.
    function AsDouble: Double;
    function AsInt64: Int64;
    function AsBoolean: Boolean;
    function AsText: string;
    // In davit.arithmetic.inc.
    function Sum(const AStream: IDavitStream): IDavitTensor; overload;
    function Sum(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Mean(const AStream: IDavitStream): IDavitTensor; overload;
    function Mean(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Variance(const AStream: IDavitStream): IDavitTensor; overload;
    function Variance(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function StdDev(const AStream: IDavitStream): IDavitTensor; overload;
    function StdDev(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function PopnVariance(const AStream: IDavitStream): IDavitTensor; overload;
    function PopnVariance(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function PopnStdDev(const AStream: IDavitStream): IDavitTensor; overload;
    function PopnStdDev(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Min(const AStream: IDavitStream): IDavitTensor; overload;
    function Min(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Max(const AStream: IDavitStream): IDavitTensor; overload;
    function Max(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function ArgMin(const AStream: IDavitStream): IDavitTensor; overload;
    function ArgMin(AAxis: Integer; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function ArgMax(const AStream: IDavitStream): IDavitTensor; overload;
    function ArgMax(AAxis: Integer; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Any(const AStream: IDavitStream): IDavitTensor; overload;
    function Any(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function All(const AStream: IDavitStream): IDavitTensor; overload;
    function All(const AAxes: array of Int32; AKeepDims: Boolean;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Clip(const ALow, AHigh: TDavitValue; const AStream: IDavitStream): IDavitTensor;
    function Take(const AIndices: IDavitTensor; AAxis: Integer;
      const AStream: IDavitStream): IDavitTensor; overload;
    function Take(const AIndices: array of Int64; AAxis: Integer;
      const AStream: IDavitStream): IDavitTensor; overload;
    procedure TakeFrom(const ASource, AIndices: IDavitTensor; AAxis: Integer;
      const AStream: IDavitStream);
  end;

function TensorFromHandle(AHandle: TDavitHandle): IDavitTensor;
begin
  if AHandle = 0 then
    Result := nil
  else
    Result := TTensor.Create(AHandle);
end;

function TensorsFromHandles(const AHandles: array of TDavitHandle): TDavitTensors;
var
  I: Integer;
begin
  Result := nil;
  SetLength(Result, Length(AHandles));
  for I := 0 to High(AHandles) do
    Result[I] := TensorFromHandle(AHandles[I]);
end;

function HandlesOf(const ATensors: array of IDavitTensor): TDavitHandles;
var
  I: Integer;
begin
  Result := nil;
  SetLength(Result, Length(ATensors));
  for I := 0 to High(ATensors) do
    Result[I] := HandleOf(ATensors[I]);
end;

function BorrowFromHandle(AHandle: TDavitHandle; AAddress: Pointer;
  const AStream: IDavitStream): IDavitBorrow;
var
  Loan: TBorrow;
  IsForeign: Boolean;
begin
  IsForeign := (AStream <> nil) and (AStream.Kind = TDavitStreamKind.Foreign);
  Loan := TBorrow.Create(AHandle);
  Loan.FAddress := AAddress;
  Loan.FIsOnForeignStream := IsForeign;
  Result := Loan;
end;

destructor TBorrow.Destroy;
begin
  // A foreign stream may be gone by now, so a loan on one is only released.
  if (FHandle <> 0) and not FIsOnForeignStream then
  begin
    davit_error_free(davit_borrow_end(FHandle));
    FHandle := 0;
  end;
  inherited Destroy;
end;

function TBorrow.GetAddress: Pointer;
begin
  if FHandle = 0 then
    raise EDavitError.Create(TDavitCode.InvalidHandle, 'the borrow has been finished');
  Result := FAddress;
end;

procedure TBorrow.Finish;
var
  Open: TDavitHandle;
begin
  Open := FHandle;
  FHandle := 0;
  if Open <> 0 then
    DavitBorrowEnd(Open);
end;

function TTensor.Info: TDavitTensorInfo;
begin
  Result := DavitTensorGetInfo(FHandle);
end;

function TTensor.GetDType: TDavitDType;
begin
  Result := Info.dtype;
end;

function TTensor.GetMemory: TDavitMemory;
begin
  Result := Info.memory;
end;

function TTensor.GetRank: Integer;
begin
  Result := Info.rank;
end;

// A copy of the first ARank values.
function AxesOf(const AValues: array of Int64; ARank: Integer): TDavitAxes;
var
  I: Integer;
begin
  Result := nil;
  SetLength(Result, ARank);
  for I := 0 to ARank - 1 do
    Result[I] := AValues[I];
end;

function TTensor.GetShape: TDavitAxes;
begin
  Result := AxesOf(Info.shape, GetRank);
end;

function TTensor.GetStrides: TDavitAxes;
begin
  Result := AxesOf(Info.strides, GetRank);
end;

function TTensor.GetElementCount: Int64;
begin
  Result := Info.element_count;
end;

function TTensor.GetByteCount: Int64;
begin
  Result := Info.byte_count;
end;

function TTensor.GetAddress: Pointer;
begin
  Result := Info.address;
end;

function TTensor.GetIsReadOnly: Boolean;
begin
  Result := Info.is_read_only <> 0;
end;

function TTensor.GetIsContiguous: Boolean;
begin
  Result := Info.is_contiguous <> 0;
end;

function TTensor.GetIsHostAccessible: Boolean;
begin
  Result := Info.is_host_accessible <> 0;
end;

function TTensor.Slice(AAxis: Integer; AStart, AStop, AStep: Int64): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorSlice(FHandle, AAxis, AStart, AStop, AStep));
end;

function TTensor.At(AAxis: Integer; AIndex: Int64): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorIndex(FHandle, AAxis, AIndex));
end;

function TTensor.Permute(const AAxes: array of Int32): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorPermute(FHandle, AAxes));
end;

function TTensor.Reshape(const AShape: array of Int64): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorReshape(FHandle, AShape));
end;

function TTensor.Broadcast(const AShape: array of Int64): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorBroadcast(FHandle, AShape));
end;

function TTensor.Reinterpret(ADType: TDavitDType): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorReinterpret(FHandle, ADType));
end;

function TTensor.View(const AShape, AStrides: array of Int64; AOffset: Int64): IDavitTensor;
begin
  Result := TensorFromHandle(DavitTensorView(FHandle, AShape, AStrides, AOffset, []));
end;

function TTensor.AsReadOnly: IDavitTensor;
begin
  Result := TensorFromHandle(
    DavitTensorView(FHandle, GetShape, GetStrides, 0, [TDavitTensorFlag.ReadOnly]));
end;

function TTensor.Transfer(const APlace: IDavitPlace; ADType: TDavitDType; AMemory: TDavitMemory;
  AFlags: TDavitCopyFlags; const AStream: IDavitStream): IDavitTensor;
begin
  Result := TensorFromHandle(
    DavitTensorTo(FHandle, HandleOf(APlace), AMemory, ADType, AFlags, HandleOf(AStream)));
end;

function TTensor.Convert(ADType: TDavitDType; const AStream: IDavitStream): IDavitTensor;
begin
  Result := Transfer(nil, ADType, TDavitMemory.Default, [], AStream);
end;

function TTensor.Contiguous(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Transfer(nil, TDavitDType.Same, TDavitMemory.Default, [TDavitCopyFlag.Contiguous],
    AStream);
end;

function TTensor.Clone(const AStream: IDavitStream): IDavitTensor;
begin
  Result := Transfer(nil, TDavitDType.Same, TDavitMemory.Default, [TDavitCopyFlag.Always], AStream);
end;

procedure TTensor.CopyFrom(const ASource: IDavitTensor; const AStream: IDavitStream;
  AFlags: TDavitCopyFlags);
begin
  DavitTensorCopy(FHandle, HandleOf(ASource), AFlags, HandleOf(AStream));
end;

procedure TTensor.Fill(AValue: Double; const AStream: IDavitStream);
begin
  DavitTensorFill(FHandle, @AValue, TDavitDType.Float64, HandleOf(AStream));
end;

procedure TTensor.Fill(AValue: Int64; const AStream: IDavitStream);
begin
  DavitTensorFill(FHandle, @AValue, TDavitDType.Int64, HandleOf(AStream));
end;

procedure TTensor.Clear(const AStream: IDavitStream);
begin
  DavitTensorFill(FHandle, nil, TDavitDType.Same, HandleOf(AStream));
end;

procedure TTensor.ReadBuffer(var ABuffer; AByteCount: Int64; const AStream: IDavitStream);
begin
  DavitTensorRead(FHandle, ABuffer, AByteCount, HandleOf(AStream));
end;

procedure TTensor.WriteBuffer(const ABuffer; AByteCount: Int64; const AStream: IDavitStream);
begin
  DavitTensorWrite(FHandle, ABuffer, AByteCount, HandleOf(AStream));
end;

function TTensor.Borrow(AFlags: TDavitBorrowFlags; const AStream: IDavitStream): IDavitBorrow;
var
  Start: Pointer;
  Handle: TDavitHandle;
begin
  DavitTensorBorrow(FHandle, AFlags, HandleOf(AStream), Start, Handle);
  Result := BorrowFromHandle(Handle, Start, AStream);
end;

procedure TTensor.SetOwnerStream(const AStream: IDavitStream);
begin
  DavitTensorSetOwnerStream(FHandle, HandleOf(AStream));
end;

procedure TTensor.FreeStorage;
begin
  DavitTensorFree(FHandle);
end;

function TTensor.Describe: string;
var
  Extent: Int64;
  Extents: string;
begin
  Extents := '';
  for Extent in GetShape do
    Extents := Format('%s, %d', [Extents, Extent]);
  Result := Format('%s[%s] on %s',
    [DavitDTypeGetName(GetDType), Copy(Extents, Length(', ') + 1, MaxInt), GetDevice.Id]);
end;
