unit SparseTests;

interface

implementation

uses
  Fixtures, Davit, Davit.Arrays, Davit.Sparse;

type
  TSparseTests = class(TOnEachDevice)
  published
    procedure AMatrixGoesAndComesBack;
    procedure AVectorHasNoColumns;
    procedure BadIndicesAreFound;
    procedure WideIndicesAreKeptOrRefused;
    procedure AnEarlyFreeMakesComponentsStale;
  end;

function Host(const AValues: array of Int32): IDavitTensor;
begin
  Result := TDavitInt32s.ToTensor(AValues, Cpu);
end;

procedure TSparseTests.AMatrixGoesAndComesBack;
var
  Matrix: TDavitSparseArray;
begin
  Matrix := TDavitSparseArray.Csc(3, 2, Host([3, 1]), Host([1, 2, 3]), Host([7, 8]), 1);
  Matrix := Matrix.Transfer(Device);
  AssertTrue(Matrix.Device = Device);
  AssertEquals(2, Matrix.EntryCount);
  NeedKernels;
  Matrix.Check([TDavitSparseCheckFlag.Sorted]);
  Matrix := Matrix.Transfer(Cpu);
  AssertTrue(Matrix.Format = TDavitSparseFormat.Csc);
  AssertAxes([3, 2, 1], [Matrix.RowCount, Matrix.ColumnCount, Matrix.IndexBase]);
  AssertValues([3, 1], Matrix.Rows);
  AssertValues([1, 2, 3], Matrix.Columns);
  AssertValues([7, 8], Matrix.Values);
end;

procedure TSparseTests.AVectorHasNoColumns;
var
  Moved: TDavitSparseArray;
begin
  Moved := TDavitSparseArray.Vector(9, Host([8]), Host([1])).Transfer(Device, TDavitDType.Float64);
  AssertNull(Moved.Columns);
  AssertTrue(Moved.Values.DType = TDavitDType.Float64);
end;

procedure TSparseTests.BadIndicesAreFound;
var
  Matrix: TDavitSparseArray;
begin
  Matrix := TDavitSparseArray.Coo(3, 2, Counting([3]), Counting([3]), Counting([3]));
  try Matrix.Check; Missed; except Caught(TDavitCode.OutOfRange, 'columns'); end;
  try
    Matrix := TDavitSparseArray.Csr(3, 3, Counting([3]), Counting([2]), Counting([2]));
    Missed;
  except
    Caught(TDavitCode.InvalidArgument, 'rows');
  end;
end;

procedure TSparseTests.WideIndicesAreKeptOrRefused;
const
  Column = Int64(1) shl 31 + 5;
var
  Matrix: TDavitSparseArray;
begin
  Matrix := TDavitSparseArray.Csr(1, Column + 4, TDavitInt64s.ToTensor([0, 1], Cpu),
    TDavitInt64s.ToTensor([Column], Cpu), Host([1]));
  try
    Matrix.Transfer(Device, TDavitDType.Same, TDavitDType.Int32);
    Missed;
  except
    Caught(TDavitCode.OutOfRange);
  end;
  NeedKernels;
  AssertEquals(Column, TDavitInt64s.FromTensor(Matrix.Transfer(Device).Columns)[0]);
end;

procedure TSparseTests.AnEarlyFreeMakesComponentsStale;
var
  Matrix: TDavitSparseArray;
begin
  Matrix := TDavitSparseArray.Coo(3, 3, Counting([3]), Counting([3]), Counting([3]));
  Matrix.FreeStorage;
  try Matrix.Columns.Clear; Missed; except Caught(TDavitCode.InvalidHandle); end;
end;

initialization
  RegisterOnEachDevice(TSparseTests);
end.
