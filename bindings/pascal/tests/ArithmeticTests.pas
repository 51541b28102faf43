unit ArithmeticTests;

interface

implementation

uses
  SysUtils, Math, Fixtures, Davit, Davit.Arrays;

type
  TArithmeticTests = class(TOnEachDevice)
  published
    procedure ReductionsAgreeWithUnitMath;
    procedure ReductionsTakeAxes;
    procedure BoundsMayBeTensors;
    procedure TakeGathersSlices;
    procedure OneElementIsANumber;
    procedure ValuesAreShown;
    procedure RealsAreShownExactly;
    procedure RefusalsQuoteNoFormula;
    procedure ManyAreCopiedAtOnce;
  end;

procedure TArithmeticTests.ReductionsAgreeWithUnitMath;
const
  Values: array[0..4] of Double = (2.5, -1, 9, 0, 4);
var
  X: IDavitTensor;
begin
  X := TDavitDoubles.ToTensor(Values, Device);
  AssertEquals(Sum(Values), X.Sum.AsDouble, 0);
  AssertEquals(Mean(Values), X.Mean.AsDouble, 1e-14);
  AssertEquals(Variance(Values), X.Variance.AsDouble, 1e-13);
  AssertEquals(StdDev(Values), X.StdDev.AsDouble, 1e-14);
  AssertEquals(PopnVariance(Values), X.PopnVariance.AsDouble, 1e-13);
  AssertEquals(PopnStdDev(Values), X.PopnStdDev.AsDouble, 1e-14);
  AssertEquals('-1 9', X.Min.AsText + ' ' + X.Max.AsText);
  AssertEquals('1 2', X.ArgMin.AsText + ' ' + X.ArgMax.AsText);
  AssertTrue(X.Any.AsBoolean);
  AssertFalse(X.All.AsBoolean);
  AssertTrue(X.Sum.Device = Device);
end;

procedure TArithmeticTests.ReductionsTakeAxes;
var
  X: IDavitTensor;
begin
  X := TDavitDoubles.ToTensor([0, 4, 8, 3, 2, 1], Device).Reshape([2, 3]);
  AssertEquals('[3, 6, 9]', X.Sum([0]).AsText);
  AssertEquals('[[12], [6]]', X.Sum([-1], True).AsText);
  AssertEquals('[[3]]', X.Mean([0, 1], True).AsText);
  AssertEquals('[16, 1]', X.Variance([1]).AsText);
  AssertEquals('[4, 1]', X.StdDev([1]).AsText);
  AssertEquals('[2.25, 1, 12.25]', X.PopnVariance([0]).AsText);
  AssertEquals('[1.5, 1, 3.5]', X.PopnStdDev([0]).AsText);
  AssertEquals('[0, 1] [8, 3]', X.Min([1]).AsText + ' ' + X.Max([1]).AsText);
  AssertEquals('[0, 2] [[1, 0, 0]]', X.ArgMin(1).AsText + ' ' + X.ArgMax(0, True).AsText);
  AssertEquals('[true, true] [false, true]', X.Any([1]).AsText + ' ' + X.All([1]).AsText);
  AssertAxes([2, 3], X.Sum([]).Shape);
  try X.Sum([2]); Missed; except Caught(TDavitCode.OutOfRange, 'axis'); end;
end;

procedure TArithmeticTests.BoundsMayBeTensors;
begin
  AssertValues([1, 1, 2, 2], Counting([4]).Clip(1, 2));
  AssertValues([0, 1, 0, 1], Counting([2, 2]).Clip(-5, Counting([2])));
end;

procedure TArithmeticTests.TakeGathersSlices;
var
  Table, Row: IDavitTensor;
begin
  Table := Counting([3, 2]);
  AssertValues([4, 5, 0, 1], Table.Take([-1, 0]));
  AssertValues([1, 3, 5], Table.Take(TDavitBytes.ToTensor([1], Device), 1));
  AssertAxes([0, 2], Table.Take([]).Shape);
  Row := Counting([1, 2]);
  Row.TakeFrom(Table, TDavitInt32s.ToTensor([1], Device));
  AssertValues([2, 3], Row);
  try Table.Take([3]); Missed; except Caught(TDavitCode.OutOfRange, '3'); end;
  try Row.TakeFrom(Table, Counting([2])); Missed; except Caught(TDavitCode.InvalidArgument); end;
end;

procedure TArithmeticTests.OneElementIsANumber;
const
  Invalid = TDavitCode.InvalidArgument;

  function Value(const AText: string): IDavitTensor;
  begin
    Result := TDavit.Formula(AText).WithPlace(Device).Run([]);
  end;

begin
  AssertEquals(3, Counting([2, 2]).Slice(0, 1, 2).Slice(1, 1, 2).AsInt64);
  AssertEquals(9007199254740993, Value('2 ** 53 + 1').AsInt64);
  AssertEquals(1.5, Value('bfloat16(1.5)').AsDouble, 0);
  AssertTrue(IsNan(Value('float32(nan)').AsDouble));
  AssertTrue(Value('256').AsBoolean);
  try Counting([2]).AsDouble; Missed; except Caught(Invalid, 'one element'); end;
  try Value('1.5').AsInt64; Missed; except Caught(Invalid, 'AsDouble'); end;
  try Value('~uint64(0)').AsInt64; Missed; except Caught(Invalid, '18446744073709551615'); end;
end;

procedure TArithmeticTests.ValuesAreShown;
begin
  AssertEquals('[[0, 1, 2], [3, 4, 5]]', Counting([2, 3]).AsText);
  AssertEquals('[0.1, nan, inf, -inf, 1E20]',
    TDavitSingles.ToTensor([0.1, NaN, Infinity, NegInfinity, 1e20], Device).AsText);
  AssertEquals('[[0, 1, 2, ..., 997, 998, 999], [1000, 1001, 1002, ..., 1997, 1998, 1999]]',
    Counting([2, 1000]).AsText);
  AssertEquals('[]', Counting([5, 0]).AsText);
  AssertEquals('[[1, -2]]',
    TDavitSingles.ToTensor([1, -2], Device).Reinterpret(TDavitDType.Complex64).AsText);
end;

procedure TArithmeticTests.RealsAreShownExactly;

  function Shown(const AText: string): string;
  begin
    Result := TDavit.Formula(AText).WithPlace(Cpu).Run([]).AsText;
  end;

const
  Edges: array[0..5] of string = ('1.7976931348623157e308', '5e-324', '1e23', '2.0 ** -44',
    'float32(3.4028234e38)', 'float32(1e-45)');
  Kinds: array[0..1, 0..1] of string = (('uint32', 'float32'), ('uint64', 'float64'));
var
  X: IDavitTensor;
  Text, Kind: string;
  I, Which: Integer;
begin
  AssertEquals('[16777216, 16777218]', TDavitSingles.ToTensor([16777216, 16777218], Device).AsText);
  AssertEquals('0.30000000000000004', Shown('0.1 + 0.2'));
  AssertEquals('0.1 -0 -0', Shown('0.1') + ' ' + Shown('-0.0') + ' ' + Shown('float32(-0.0)'));
  AssertEquals('100 0.00001 1.5E-6 1E15',
    Shown('100.0') + ' ' + Shown('1e-5') + ' ' + Shown('1.5e-6') + ' ' + Shown('1e15'));
  // The library reads them back.
  for Text in Edges do
    AssertEquals(Text, 'true', Shown(Format('%s == %s', [Text, Shown(Text)])));
  for Which := 0 to 1 do
  begin
    Kind := Kinds[Which, 1];
    X := TDavit.NewRng(1, Cpu).Draw(TDavitDistribution.Bits, [100],
      TDavit.ParseDType(Kinds[Which, 0])).Reinterpret(TDavit.ParseDType(Kind));
    for I := 0 to 99 do
    begin
      Text := Format('isnan(x) or x == %s(%s)', [Kind, X.At(0, I).AsText]);
      AssertTrue(Text, TDavit.Evaluate(Text, [Named('x', X.At(0, I))]).AsBoolean);
    end;
  end;
end;

procedure TArithmeticTests.RefusalsQuoteNoFormula;

  procedure CaughtPlainly(ACode: TDavitCode; const AStart: string);
  begin
    Caught(ACode, AStart);
    AssertEquals('start', 1, Pos(AStart, Exception(ExceptObject).Message));
    AssertEquals('one line', 0, Pos(#10, Exception(ExceptObject).Message));
  end;

begin
  try Counting([3]).Mean([3]); Missed; except CaughtPlainly(TDavitCode.OutOfRange, 'axis is'); end;
  try
    TDavitBytes.ToTensor([1], Device).Clip(0, 300);
    Missed;
  except
    CaughtPlainly(TDavitCode.InvalidArgument, 'the number 300');
  end;
end;

procedure TArithmeticTests.ManyAreCopiedAtOnce;
var
  First, Second: IDavitTensor;
begin
  First := Counting([2]);
  Second := Counting([1]);
  TDavit.CopyAll([First, Second],
    [TDavitInt32s.ToTensor([7, 8], Cpu), TDavitInt32s.ToTensor([9], Cpu)]);
  AssertValues([7, 8], First);
  AssertValues([9], Second);
  try TDavit.CopyAll([First], []); Missed; except Caught(TDavitCode.InvalidArgument); end;
end;

initialization
  RegisterOnEachDevice(TArithmeticTests);
end.
