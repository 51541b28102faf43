unit ArrayTests;

interface

implementation

uses
  SysUtils, testregistry, Fixtures, Davit, Davit.Arrays;

type
  TVertex = record
    X, Y, Z: Single;
  end;
  TNamed = record
    Name: string;
  end;
  TPercent = 0..100;

{$IFDEF IN_OBJFPC}
  TVertices = specialize TDavitArray<TVertex>;
  TNameds = specialize TDavitArray<TNamed>;
  TPercents = specialize TDavitArray<TPercent>;
  TSmallInts = specialize TDavitArray<SmallInt>;
  TUInt64s = specialize TDavitArray<UInt64>;
  TCurrencies = specialize TDavitArray<Currency>;
  TInt32Array = specialize TArray<Int32>;
  TVertexArray = specialize TArray<TVertex>;
{$ELSE}
  TVertices = TDavitArray<TVertex>;
  TNameds = TDavitArray<TNamed>;
  TPercents = TDavitArray<TPercent>;
  TSmallInts = TDavitArray<SmallInt>;
  TUInt64s = TDavitArray<UInt64>;
  TCurrencies = TDavitArray<Currency>;
  TInt32Array = TArray<Int32>;
  TVertexArray = TArray<TVertex>;
{$ENDIF}

  TArrayTests = class(TOnEachDevice)
  published
    procedure NumbersKeepTheirTypes;
    procedure RecordsGoAndComeBack;
    procedure AnEmptyArrayGoesAndComesBack;
    procedure ATensorIsACopy;
    procedure MismatchesAreRefused;
  end;

  TWrapTests = class(TDavitTests)
  published
    procedure AWrapSharesTheElements;
    procedure SetLengthLeavesTheTensorItsElements;
  end;

const
  Triangle: array[0..1] of TVertex = ((X: 1; Y: 2; Z: 3), (X: 4; Y: 5; Z: 6));

procedure TArrayTests.NumbersKeepTheirTypes;
begin
  AssertEquals('float32[2] on ' + Device.Id, TDavitSingles.ToTensor([1, 2], Device).Describe);
  AssertTrue(TDavitDoubles.Element.DType = TDavitDType.Float64);
  AssertTrue(TDavitBooleans.Element.DType = TDavitDType.Bool);
  AssertTrue(TDavitUInt32s.Element.DType = TDavitDType.UInt32);
  AssertTrue(TDavitInt64s.Element.DType = TDavitDType.Int64);
  AssertTrue(TSmallInts.Element.DType = TDavitDType.Int16);
  AssertAxes([1], TPercents.ToTensor([50], Device).Shape);
  AssertAxes([1, 8], TCurrencies.ToTensor([1.5], Device).Shape);
  AssertEquals(High(UInt64), TUInt64s.FromTensor(TUInt64s.ToTensor([High(UInt64)], Device))[0]);
  AssertTrue(TDavitBooleans.FromTensor(TDavitBooleans.ToTensor([False, True], Device))[1]);
end;

procedure TArrayTests.RecordsGoAndComeBack;
var
  Rows: IDavitTensor;
  Back: TVertexArray;
begin
  Rows := TVertices.ToTensor(Triangle, Device).Reinterpret(TDavitDType.Float32);
  AssertAxes([2, 3], Rows.Shape);
  TDavitSingles.Write(Rows.At(0, 0), [7, 8, 9]);
  Back := TVertices.FromTensor(Rows);
  AssertEquals(2, Length(Back));
  AssertEquals(8, Back[0].Y, 0);
  AssertEquals(6, Back[1].Z, 0);
end;

procedure TArrayTests.AnEmptyArrayGoesAndComesBack;
begin
  AssertAxes([0, 12], TVertices.ToTensor([], Device).Shape);
  AssertEquals(0, Length(TDavitSingles.FromTensor(TDavitSingles.ToTensor([], Device))));
end;

procedure TArrayTests.ATensorIsACopy;
var
  Values: TInt32Array;
  Tensor: IDavitTensor;
begin
  Values := TInt32Array.Create(1, 2);
  Tensor := TDavitInt32s.ToTensor(Values, Device);
  Values[0] := 9;
  AssertValues([1, 2], Tensor);
end;

procedure TArrayTests.MismatchesAreRefused;
const
  Wrong = TDavitCode.InvalidArgument;
begin
  try TDavitSingles.FromTensor(Counting([2])); Missed; except Caught(Wrong, 'float32'); end;
  try TVertices.FromTensor(Counting([4])); Missed; except Caught(Wrong, 'size of TVertex'); end;
  try TDavitInt32s.Write(Counting([2]), [1]); Missed; except Caught(Wrong, 'expected 2'); end;
  try TNameds.ToTensor([], Device); Missed; except Caught(Wrong, 'TNamed holds a string'); end;
end;

procedure TWrapTests.AWrapSharesTheElements;
var
  Values: TInt32Array;
  Tensor: IDavitTensor;
begin
  Values := TInt32Array.Create(1, 2);
  Tensor := TDavitInt32s.Wrap(Values);
  AssertSame(@Values[0], Tensor.Address);
  Tensor.At(0, 1).Fill(5);
  AssertEquals(5, Values[1]);
  AssertAxes([0], TDavitInt32s.Wrap(nil).Shape);
end;

function Pair: TInt32Array;
begin
  Result := TInt32Array.Create(1, 2);
end;

procedure TWrapTests.SetLengthLeavesTheTensorItsElements;
var
  Values: TInt32Array;
  Tensor: IDavitTensor;
begin
  Values := Pair;
  Tensor := TDavitInt32s.Wrap(Values);
  SetLength(Values, 1 shl 16);
  Values[0] := 9;
  Values := nil;
  AssertValues([1, 2], Tensor);
end;

initialization
  RegisterOnEachDevice(TArrayTests);
  RegisterTest(TWrapTests);
end.
