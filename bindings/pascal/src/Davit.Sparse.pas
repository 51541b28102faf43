// Sparse matrices and vectors, made of ordinary tensors.
unit Davit.Sparse;

{$I davit.inc}

interface

uses
  Davit, Davit.Raw;

type
  TDavitSparseFormat = Davit.Raw.TDavitSparseFormat;
  TDavitSparseCheckFlag = Davit.Raw.TDavitSparseCheckFlag;

  // A value that holds its components. Each has one axis, all are in one context, and the indices
  // are Int32 or Int64. The constructors check that much, and Check looks at the indices too.
  TDavitSparseArray = record
  private
    FRaw: TDavitSparse;
    FValues, FRows, FColumns: IDavitTensor;
    procedure Describe(AFormat: TDavitSparseFormat; ARowCount, AColumnCount: Int64;
      AIndexBase: Integer);
    procedure Hold(const ARows, AColumns, AValues: IDavitTensor);
    function GetDevice: IDavitDevice;
    function GetEntryCount: Int64;
  public
    constructor Csr(ARowCount, AColumnCount: Int64; const ARowOffsets, AColumns,
      AValues: IDavitTensor; AIndexBase: Integer = 0);
    constructor Csc(ARowCount, AColumnCount: Int64; const ARows, AColumnOffsets,
      AValues: IDavitTensor; AIndexBase: Integer = 0);
    constructor Coo(ARowCount, AColumnCount: Int64; const ARows, AColumns, AValues: IDavitTensor;
      AIndexBase: Integer = 0);
    constructor Vector(ALength: Int64; const AIndices, AValues: IDavitTensor;
      AIndexBase: Integer = 0);
    // Reads the indices, and raises for the first that is wrong.
    procedure Check(AFlags: TDavitSparseCheckFlags = [TDavitSparseCheckFlag.Indices];
      const AStream: IDavitStream = nil);
    // As IDavitTensor.Transfer. Narrowing the indices raises if one does not fit.
    function Transfer(const APlace: IDavitPlace; ADType: TDavitDType = TDavitDType.Same;
      AIndexDType: TDavitDType = TDavitDType.Same; AMemory: TDavitMemory = TDavitMemory.Default;
      AFlags: TDavitCopyFlags = []; const AStream: IDavitStream = nil): TDavitSparseArray;
    // As IDavitTensor.FreeStorage, for every component.
    procedure FreeStorage;
    property Format: TDavitSparseFormat read FRaw.format;
    property RowCount: Int64 read FRaw.row_count;
    property ColumnCount: Int64 read FRaw.column_count;
    property IndexBase: Int32 read FRaw.index_base;
    property Values: IDavitTensor read FValues;
    // Offsets for CSR, and else an index for each entry.
    property Rows: IDavitTensor read FRows;
    // Offsets for CSC, nil for a vector, and else an index for each entry.
    property Columns: IDavitTensor read FColumns;
    property Device: IDavitDevice read GetDevice;
    property EntryCount: Int64 read GetEntryCount;
  end;

implementation

uses
  Davit.Calls;

procedure TDavitSparseArray.Describe(AFormat: TDavitSparseFormat; ARowCount, AColumnCount: Int64;
  AIndexBase: Integer);
begin
  FRaw.format := AFormat;
  FRaw.row_count := ARowCount;
  FRaw.column_count := AColumnCount;
  FRaw.index_base := AIndexBase;
end;

procedure TDavitSparseArray.Hold(const ARows, AColumns, AValues: IDavitTensor);
begin
  FRows := ARows;
  FColumns := AColumns;
  FValues := AValues;
  FRaw.rows := HandleOf(ARows);
  FRaw.columns := HandleOf(AColumns);
  FRaw.values := HandleOf(AValues);
  Check([]);
end;

constructor TDavitSparseArray.Csr(ARowCount, AColumnCount: Int64; const ARowOffsets, AColumns,
  AValues: IDavitTensor; AIndexBase: Integer);
begin
  Describe(TDavitSparseFormat.Csr, ARowCount, AColumnCount, AIndexBase);
  Hold(ARowOffsets, AColumns, AValues);
end;

constructor TDavitSparseArray.Csc(ARowCount, AColumnCount: Int64; const ARows, AColumnOffsets,
  AValues: IDavitTensor; AIndexBase: Integer);
begin
  Describe(TDavitSparseFormat.Csc, ARowCount, AColumnCount, AIndexBase);
  Hold(ARows, AColumnOffsets, AValues);
end;

constructor TDavitSparseArray.Coo(ARowCount, AColumnCount: Int64; const ARows, AColumns,
  AValues: IDavitTensor; AIndexBase: Integer);
begin
  Describe(TDavitSparseFormat.Coo, ARowCount, AColumnCount, AIndexBase);
  Hold(ARows, AColumns, AValues);
end;

constructor TDavitSparseArray.Vector(ALength: Int64; const AIndices, AValues: IDavitTensor;
  AIndexBase: Integer);
begin
  Describe(TDavitSparseFormat.Vector, ALength, 1, AIndexBase);
  Hold(AIndices, nil, AValues);
end;

procedure TDavitSparseArray.Check(AFlags: TDavitSparseCheckFlags; const AStream: IDavitStream);
begin
  DavitSparseCheck(FRaw, AFlags, HandleOf(AStream));
end;

function TDavitSparseArray.Transfer(const APlace: IDavitPlace; ADType, AIndexDType: TDavitDType;
  AMemory: TDavitMemory; AFlags: TDavitCopyFlags; const AStream: IDavitStream): TDavitSparseArray;
var
  NewValues, NewRows, NewColumns: TDavitHandle;
begin
  DavitSparseTo(FRaw, HandleOf(APlace), AMemory, ADType, AIndexDType, AFlags, HandleOf(AStream),
    NewValues, NewRows, NewColumns);
  Result := Self;
  Result.Hold(TensorFromHandle(NewRows), TensorFromHandle(NewColumns), TensorFromHandle(NewValues));
end;

procedure TDavitSparseArray.FreeStorage;
begin
  DavitSparseFree(FRaw);
end;

function TDavitSparseArray.GetDevice: IDavitDevice;
begin
  Result := DeviceFromHandle(DavitSparseGetInfo(FRaw).device);
end;

function TDavitSparseArray.GetEntryCount: Int64;
begin
  Result := DavitSparseGetInfo(FRaw).entry_count;
end;

end.
