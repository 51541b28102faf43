unit DistributionTests;

{$MINFPCONSTPREC 64}

interface

implementation

uses
  SysUtils, Fixtures, Davit, Davit.Arrays, Davit.Calls;

type
  D = TDavitDistribution;

  TDistributionTests = class(TOnEachDevice)
  private
    FSeen: string;
    procedure AssertDraws(const AText: string; const ADistribution: D);
  published
    procedure EachOfTheLibrarysIsThere;
    procedure ParametersMayBeTensors;
    procedure AShardIsPartOfTheWhole;
    procedure ShufflesAreByAPermutation;
    procedure TablesMayBeArraysOrTensors;
    procedure SobolPointsStartAnywhere;
    procedure ARefusalMovesNothing;
  end;

// Against a formula that names each parameter.
procedure TDistributionTests.AssertDraws(const AText: string; const ADistribution: D);
var
  Expected: IDavitTensor;
begin
  Expected := TDavit.Formula(AText).WithShape([40]).Run([Named('rng', TDavit.NewRng(9, Cpu))]);
  AssertSameBits(Expected, TDavit.NewRng(9, Device).Draw(ADistribution, [40]));
  FSeen := FSeen + ' ' + ADistribution.Name + ' ';
end;

procedure TDistributionTests.EachOfTheLibrarysIsThere;
var
  Name: string;
  Index: Integer;
begin
  NeedKernels;
  FSeen := ' categorical categorical_logits dirichlet sobol ';
  AssertDraws('bits(rng)', D.Bits);
  AssertDraws('uniform(rng)', D.Uniform);
  AssertDraws('uniform(rng, low=2, high=5)', D.Uniform(2, 5));
  AssertDraws('normal(rng)', D.Normal);
  AssertDraws('normal(rng, mean=2, std=5)', D.Normal(2, 5));
  AssertDraws('integers(rng, low=-2, high=3, dtype=int32)', D.Integers(-2, 2));
  AssertDraws('integers(rng, 1, 6)', D.ByName('integers', [Named('low', 1), Named('high', 6)]));
  AssertSameBits(TDavit.NewRng(9, Device).Integers([40], 1, 6),
    TDavit.NewRng(9, Device).Draw(D.Integers(1, 6), [40]));
  AssertDraws('bernoulli(rng, p=0.25)', D.Bernoulli(0.25));
  AssertDraws('exponential(rng)', D.Exponential);
  AssertDraws('exponential(rng, scale=2.5)', D.Exponential(2.5));
  AssertDraws('lognormal(rng)', D.LogNormal);
  AssertDraws('lognormal(rng, mean=2, sigma=0.5)', D.LogNormal(2, 0.5));
  AssertDraws('truncated_normal(rng, low=-1, high=2)', D.TruncatedNormal(-1, 2));
  AssertDraws('truncated_normal(rng, low=1, high=2, mean=3, std=4)', D.TruncatedNormal(1, 2, 3, 4));
  AssertDraws('gamma(rng, a=0.5)', D.Gamma(0.5));
  AssertDraws('gamma(rng, a=2, scale=5)', D.Gamma(2, 5));
  AssertDraws('gamma(rng, a=2, scale=5)', D.ByName('gamma', [Named('scale', 5), Named('a', 2)]));
  AssertDraws('beta(rng, a=2, b=5)', D.Beta(2, 5));
  AssertDraws('chisquare(rng, df=3)', D.ChiSquare(3));
  AssertDraws('standard_t(rng, df=3)', D.StandardT(3));
  AssertDraws('cauchy(rng)', D.Cauchy);
  AssertDraws('cauchy(rng, loc=2, scale=5)', D.Cauchy(2, 5));
  AssertDraws('laplace(rng)', D.Laplace);
  AssertDraws('laplace(rng, loc=2, scale=5)', D.Laplace(2, 5));
  AssertDraws('gumbel(rng)', D.Gumbel);
  AssertDraws('gumbel(rng, loc=2, scale=5)', D.Gumbel(2, 5));
  AssertDraws('logistic(rng)', D.Logistic);
  AssertDraws('logistic(rng, loc=2, scale=5)', D.Logistic(2, 5));
  AssertDraws('weibull(rng, a=1.5)', D.Weibull(1.5));
  AssertDraws('poisson(rng, rate=30)', D.Poisson(30));
  AssertDraws('binomial(rng, n=20, p=0.25)', D.Binomial(20, 0.25));
  AssertDraws('geometric(rng, p=0.25)', D.Geometric(0.25));
  AssertDraws('permutation(rng, 100)', D.Permutation(100));
  Index := 0;
  try
    repeat
      Name := string(DavitDistributionGetInfo(Index).name);
      AssertTrue(Name + ' has no method', Pos(' ' + Name + ' ', FSeen) > 0);
      Inc(Index);
    until False;
  except
    Caught(TDavitCode.OutOfRange);
  end;
end;

procedure TDistributionTests.ParametersMayBeTensors;
var
  Means, Drawn: IDavitTensor;
begin
  Means := TDavitDoubles.ToTensor([1, 20], Device);
  Drawn := TDavit.NewRng(1, Cpu).Draw(D.Normal(Means, 0), [2, 2], TDavitDType.Float64);
  AssertEquals('float64[2, 2] on ' + Device.Id, Drawn.Describe);
  AssertEquals('[[1, 20], [1, 20]]', Drawn.AsText);
end;

procedure TDistributionTests.AShardIsPartOfTheWhole;
var
  Rng: IDavitRng;
  Stream: IDavitStream;
  Block: IDavitTensor;
begin
  Rng := TDavit.NewRng(3, Cpu);
  Stream := TDavit.NewStream(Device);
  Block := Rng.Shard([6, 5], [2, 0]).Draw(D.Gamma(2), [2, 5], TDavitDType.Same, Stream);
  AssertTrue(Block.Device = Device);
  AssertEquals(30, Rng.Position);
  AssertSameBits(TDavit.NewRng(3, Cpu).Draw(D.Gamma(2), [6, 5]).Slice(0, 2, 4), Block);
end;

procedure TDistributionTests.ShufflesAreByAPermutation;
var
  Rng: IDavitRng;
  Order, Table: IDavitTensor;
begin
  Order := TDavit.NewRng(5, Device).Permutation(20);
  AssertEquals('each once', 1 shl 20 - 1,
    TDavit.Evaluate('sum(1 << x)', [Named('x', Order)]).AsInt64);
  Table := Counting([2, 20]);
  Rng := TDavit.NewRng(5, Cpu);
  try Rng.Shuffled(Table, 2); Missed; except Caught(TDavitCode.OutOfRange, 'axis is 2'); end;
  AssertSameBits(Table.Take(Order, 1), Rng.Shuffled(Table, -1));
  AssertSameBits(Table.Take(Order, 1), TDavit.NewRng(5, Cpu).Shuffled(
    Table.Transfer(Device, TDavitDType.Same, TDavitMemory.Pinned), 1));
  AssertAxes([0, 3], Rng.Shuffled(Counting([0, 3])).Shape);
end;

procedure TDistributionTests.TablesMayBeArraysOrTensors;

  function Drawn(const ADistribution: D): IDavitTensor;
  begin
    Result := TDavit.NewRng(2, Device).Draw(ADistribution, [4, 3]);
    AssertTrue(Result.Device = Device);
  end;

var
  Table: IDavitTensor;
begin
  NeedKernels;
  Table := TDavitDoubles.ToTensor([0, 100, 0], Device);
  AssertEquals(12, Drawn(D.Categorical([0, 100, 0])).Sum.AsInt64);
  AssertEquals(24, Drawn(D.CategoricalLogits([-90, -80, 0])).Sum.AsInt64);
  AssertEquals('[0, 4, 0]', Drawn(D.Dirichlet([0, 100, 0])).Sum([0]).AsText);
  Table := TDavitDoubles.ToTensor([1, 3, 2], Device);
  AssertSameBits(Drawn(D.Categorical([1, 3, 2])), Drawn(D.Categorical(Table)));
  AssertSameBits(Drawn(D.CategoricalLogits([1, 3, 2])), Drawn(D.CategoricalLogits(Table)));
  AssertSameBits(Drawn(D.Dirichlet([1, 3, 2])), Drawn(D.Dirichlet(Table)));
end;

procedure TDistributionTests.SobolPointsStartAnywhere;
var
  Rng: IDavitRng;
begin
  NeedKernels;
  Rng := TDavit.NewRng(1, Device);
  AssertEquals('[[0.75, 0.25], [0.25, 0.75]]', Rng.Draw(D.Sobol(2, False), [2, 2]).AsText);
  AssertTrue('scrambled', Rng.Draw(D.Sobol, [1, 2]).All.AsBoolean);
end;

procedure TDistributionTests.ARefusalMovesNothing;
const
  Invalid = TDavitCode.InvalidArgument;
var
  Rng: IDavitRng;
begin
  Rng := TDavit.NewRng(1, Device);
  try Rng.Draw(D.Gamma(2, -1), [3]); Missed; except Caught(Invalid, 'scale'); end;
  try Rng.Draw(D.ByName('gama', []), [3]); Missed; except Caught(Invalid, '"gamma"'); end;
  try Rng.Draw(D.Categorical([]), [3]); Missed; except Caught(Invalid); end;
  try Rng.Draw(Default(D), [3]); Missed; except Caught(Invalid, 'no distribution'); end;
  try
    Rng.Draw(D.Gamma(2, IDavitTensor(nil)), [3]);
    Missed;
  except
    Caught(TDavitCode.InvalidHandle, 'parameter 2 is nil');
  end;
  try Rng.Draw(D.Integers(0, Int64(1) shl 40), [3]); Missed; except Caught(Invalid, 'int32'); end;
  AssertEquals(0, Rng.Position);
end;

initialization
  RegisterOnEachDevice(TDistributionTests);
end.
