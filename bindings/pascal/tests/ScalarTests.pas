unit ScalarTests;

{$MINFPCONSTPREC 64}

interface

implementation

uses
  Classes, SysUtils, Math, testregistry, Fixtures, Davit, Davit.Arrays;

type
  D = TDavitDistribution;

  TScalarTests = class(TDavitTests)
  published
    procedure AnyMixtureEqualsTheTensorDraws;
    procedure RangesOfEveryWidthEqualTheTensorDraws;
    procedure AwkwardScalesEqualTheTensorDraws;
    procedure OtherCallsSeeTheRightPosition;
    procedure DefaultGeneratorsStayInStep;
    procedure ATensorParameterIsReadEachTime;
    procedure ARefusalMovesNothing;
    procedure TheStreamEnds;
    procedure ThreadsGetEachPositionOnce;
  end;

  TDrawer = class(TThread)
    Rng: IDavitRng;
    Total: Int64;
    procedure Execute; override;
  end;

const
  DrawsEach = 20000;
  Range = Int64(1) shl 40;

procedure TDrawer.Execute;
var
  I: Integer;
begin
  for I := 1 to DrawsEach do
    Inc(Total, Rng.Random(Range));
end;

function RealFrom(const ARng: IDavitRng; const ADistribution: D): Double;
begin
  Result := ARng.Draw(ADistribution, [1], TDavitDType.Float64).AsDouble;
end;

function IntegerFrom(const ARng: IDavitRng; const ADistribution: D): Int64;
begin
  Result := ARng.Draw(ADistribution, [1], TDavitDType.Int64).AsInt64;
end;

procedure TScalarTests.AnyMixtureEqualsTheTensorDraws;
var
  Rng, Twin: IDavitRng;
  Weather: D;
  I: Integer;
begin
  Rng := TDavit.NewRng(1, Cpu);
  Twin := TDavit.NewRng(1, Cpu);
  Weather := D.Categorical([0.5, 0.3, 0.2]);
  RandSeed := 1;
  for I := 1 to 1500 do
    case Random(10) of
      0: AssertEquals(RealFrom(Twin, D.Uniform), Rng.Random, 0);
      1: AssertEquals(RealFrom(Twin, D.Normal), Rng.RandomNormal, 0);
      2: AssertEquals(IntegerFrom(Twin, D.Integers(0, I - 1)), Rng.Random(I));
      3: AssertEquals(RealFrom(Twin, D.Gamma(0.5)), Rng.Random(D.Gamma(0.5)), 0);
      4: AssertEquals(IntegerFrom(Twin, D.Poisson(I mod 12)),
           Rng.RandomInteger(D.Poisson(I mod 12)));
      5: AssertEquals(IntegerFrom(Twin, Weather), Rng.RandomInteger(Weather));
      6: AssertEquals(IntegerFrom(Twin, D.Permutation(9)), Rng.RandomInteger(D.Permutation(9)));
      7: AssertSameBits(Twin.Uniform([3]), Rng.Uniform([3]));
      8: AssertEquals(RealFrom(Twin, D.Bernoulli(0.5)), Rng.RandomInteger(D.Bernoulli(0.5)), 0);
      9: AssertEquals(RealFrom(Twin, D.Bernoulli(0.5)), Rng.Random(D.Bernoulli(0.5)), 0);
    end;
  AssertEquals(Twin.Position, Rng.Position);
end;

procedure TScalarTests.RangesOfEveryWidthEqualTheTensorDraws;
const
  // The last three need retries, in up to half of their draws.
  Bounds: array[0..5, 0..1] of Int64 = ((5, 6), (-3, 4), (-1, $123456789AB),
    (0, $6000000000000001), (Low(Int64), 1), (Low(Int64), High(Int64)));
var
  Rng: IDavitRng;
  Expected: Int64;
  I: Integer;
begin
  for I := 0 to High(Bounds) do
  begin
    Rng := TDavit.NewRng(I, Cpu);
    for Expected in TDavitInt64s.FromTensor(
      Rng.Clone.Integers([2500], Bounds[I, 0], Bounds[I, 1] - 1, TDavitDType.Int64)) do
      AssertEquals(Expected, Rng.RandomRange(Bounds[I, 0], Bounds[I, 1]));
  end;
end;

procedure TScalarTests.AwkwardScalesEqualTheTensorDraws;

  procedure Agree(const ADistribution: D);
  var
    Rng: IDavitRng;
    Expected: Double;
  begin
    Rng := TDavit.NewRng(1, Cpu);
    for Expected in TDavitDoubles.FromTensor(
      Rng.Clone.Draw(ADistribution, [24], TDavitDType.Float64)) do
      AssertTrue(ADistribution.Name, Expected = Rng.Random(ADistribution));
  end;

const
  Scales: array[0..2] of Double = (3e-320, 1 / 3, 3);
  Shapes: array[0..3] of Double = (0.001, 0.5, 1, 2.5);
var
  Scale, Shape: Double;
begin
  for Scale in Scales do
  begin
    for Shape in Shapes do
      Agree(D.Gamma(Shape, Scale));
    Agree(D.Exponential(Scale));
    Agree(D.Normal(0.1, Scale));
    Agree(D.Cauchy(0.1, Scale));
    Agree(D.Laplace(0.1, Scale));
    Agree(D.Gumbel(0.1, Scale));
    Agree(D.Logistic(0.1, Scale));
  end;
end;

procedure TScalarTests.OtherCallsSeeTheRightPosition;
var
  Rng: IDavitRng;
  Block: IDavitDraws;
  Argument: TDavitNamed;
  First: Double;
begin
  Rng := TDavit.NewRng(4, Cpu);
  // Made before the scalar draws, and used after them.
  Argument := Named('rng', Rng);
  Block := Rng.Shard([4], [0]);
  First := Rng.Random;
  TDavit.Formula('uniform(rng)').WithShape([4]).Run([Argument]);
  Rng.Random;
  Block.Draw(D.Bits, [2]);
  Rng.Random;
  AssertEquals(14, TDavit.LoadRng(Rng.Save, Cpu).Position);
  Rng.Position := 0;
  AssertEquals(First, Rng.Random, 0);
  Rng.Reseed(5);
  AssertEquals(RealFrom(TDavit.NewRng(5, Cpu), D.Uniform), Rng.Random, 0);
end;

procedure TScalarTests.DefaultGeneratorsStayInStep;
var
  One, Other, Twin: IDavitRng;
  Seed, I: Integer;
begin
  One := TDavit.DefaultRng(Cpu);
  Other := TDavit.DefaultRng(Cpu);
  for Seed := 1 to 2 do
  begin
    Other.Reseed(Seed);
    Twin := Other.Clone;
    for I := 1 to 20 do
    begin
      AssertEquals(Twin.Random, One.Random, 0);
      AssertEquals(Twin.Random(1000), Other.Random(1000));
    end;
  end;
end;

procedure TScalarTests.ATensorParameterIsReadEachTime;
var
  Rng: IDavitRng;
  Centre: IDavitTensor;
  Exact: D;
  I: Integer;
begin
  Rng := TDavit.NewRng(1, Cpu);
  Centre := TDavit.Zeros([], TDavitDType.Float64, Cpu);
  Exact := D.Normal(Centre, 0);
  for I := 1 to 5 do
  begin
    Centre.Fill(I);
    AssertEquals(I, Rng.Random(Exact), 0);
  end;
end;

procedure TScalarTests.ARefusalMovesNothing;
const
  Invalid = TDavitCode.InvalidArgument;
  Other = TDavitCode.Unsupported;
  Bad: Double = NaN;
var
  Rng: IDavitRng;
begin
  Rng := TDavit.NewRng(1, Cpu);
  Rng.Skip(1);
  try Rng.Random(0); Missed; except Caught(Invalid, 'empty'); end;
  try Rng.RandomRange(3, 2); Missed; except Caught(Invalid, 'empty'); end;
  try Rng.Random(D.Gamma(Bad)); Missed; except Caught(Invalid); end;
  try Rng.RandomInteger(D.Gamma(1)); Missed; except Caught(Other, 'reals, so call Random'); end;
  try Rng.Random(D.Poisson(3)); Missed; except Caught(Other, 'call RandomInteger'); end;
  try Rng.Random(D.Permutation(3)); Missed; except Caught(Other, 'call RandomInteger'); end;
  AssertEquals(1, Rng.Position);
  Rng.Random;
  try Rng.Random(D.Gamma(Bad)); Missed; except Caught(Invalid); end;
  AssertEquals(4, Rng.Position);
end;

procedure TScalarTests.TheStreamEnds;
var
  Rng: IDavitRng;
  Expected: Double;
begin
  Rng := TDavit.NewRng(1, Cpu);
  Rng.Position := High(UInt64) - 21;
  for Expected in TDavitDoubles.FromTensor(Rng.Clone.Uniform([10], TDavitDType.Float64)) do
    AssertEquals(Expected, Rng.Random, 0);
  try Rng.Random; Missed; except Caught(TDavitCode.OutOfRange); end;
  try Rng.RandomNormal; Missed; except Caught(TDavitCode.OutOfRange); end;
  AssertEquals(High(UInt64) - 1, Rng.Position);
end;

procedure TScalarTests.ThreadsGetEachPositionOnce;
var
  Drawers: array[0..3] of TDrawer;
  Rng: IDavitRng;
  Total: Int64;
  I: Integer;
begin
  Rng := TDavit.NewRng(8, Cpu);
  Total := Rng.Clone.Integers([4 * DrawsEach], 0, Range - 1, TDavitDType.Int64).Sum.AsInt64;
  for I := 0 to High(Drawers) do
  begin
    Drawers[I] := TDrawer.Create(True);
    Drawers[I].Rng := Rng;
    Drawers[I].Start;
  end;
  for I := 0 to High(Drawers) do
  begin
    Drawers[I].WaitFor;
    Dec(Total, Drawers[I].Total);
    Drawers[I].Free;
  end;
  AssertEquals(0, Total);
  AssertEquals(UInt64(8 * DrawsEach), Rng.Position);
end;

initialization
  RegisterTest(TScalarTests);
end.
