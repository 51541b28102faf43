unit RandomTests;

interface

implementation

uses
  SysUtils, Math, Fixtures, Davit, Davit.Arrays;

type
  TRandomTests = class(TOnEachDevice)
  published
    procedure BitsArePhilox;
    procedure DrawsEqualThoseOnTheCpu;
    procedure ParametersArrive;
    procedure AShardIsPartOfTheWhole;
    procedure StateCanBeMovedAndSaved;
    procedure OtherGeneratorsDiffer;
  end;

procedure TRandomTests.BitsArePhilox;
var
  Words: IDavitTensor;
begin
  NeedKernels;
  Words := TDavit.Empty([4], TDavitDType.Int32, Device);
  TDavit.NewRng(0, Device).FillBits(Words);
  AssertValues([$6627E8D5, Int32($E169C58D), Int32($BC57AC4C), Int32($9B00DBD8)], Words);
end;

procedure TRandomTests.DrawsEqualThoseOnTheCpu;
var
  Here, Host: IDavitRng;
begin
  NeedKernels;
  Here := TDavit.NewRng(5, Device);
  Host := TDavit.NewRng(5, Cpu);
  AssertSameBits(Host.Uniform([1003]), Here.Uniform([1003]));
  AssertSameBits(Host.Normal([7, 3], TDavitDType.Float64),
    Here.Normal([7, 3], TDavitDType.Float64));
  AssertSameBits(Host.Integers([1003], -5, 5), Here.Integers([1003], -5, 5));
  AssertTrue(Here.Uniform([1]).Device = Device);
end;

procedure TRandomTests.ParametersArrive;
var
  Rng: IDavitRng;
  Tensor: IDavitTensor;
begin
  NeedKernels;
  Rng := TDavit.NewRng(1, Device);
  Tensor := TDavit.Empty([10000], TDavitDType.Float64, Device);
  Rng.FillUniform(Tensor, 2, 3);
  AssertEquals(2, MinValue(TDavitDoubles.FromTensor(Tensor)), 0.01);
  AssertEquals(3, MaxValue(TDavitDoubles.FromTensor(Tensor)), 0.01);
  Rng.FillNormal(Tensor, 10, 2);
  AssertEquals(10, Mean(TDavitDoubles.FromTensor(Tensor)), 0.1);
  AssertEquals(2, StdDev(TDavitDoubles.FromTensor(Tensor)), 0.1);
  Rng.FillBernoulli(Tensor, 0.25);
  AssertEquals(0.25, Mean(TDavitDoubles.FromTensor(Tensor)), 0.02);
  AssertEquals(6, MaxIntValue(TDavitInt32s.FromTensor(Rng.Integers([1000], 1, 6))));
  try Rng.FillUniform(Tensor, 0, NaN); Missed; except Caught(TDavitCode.InvalidArgument); end;
end;

procedure TRandomTests.AShardIsPartOfTheWhole;
var
  Rng: IDavitRng;
  Block: IDavitTensor;
begin
  Rng := TDavit.NewRng(3, Device);
  Block := TDavit.Empty([2, 5], TDavitDType.Float32, Device);
  try Rng.Shard([6, 5], [2]); Missed; except Caught(TDavitCode.InvalidArgument, 'origin'); end;
  Rng.Shard([6, 5], [2, 0]).FillNormal(Block);
  AssertEquals(30, Rng.Position);
  NeedKernels;
  AssertSameBits(TDavit.NewRng(3, Cpu).Normal([6, 5]).Slice(0, 2, 4), Block);
end;

procedure TRandomTests.StateCanBeMovedAndSaved;
var
  Rng, Loaded: IDavitRng;
begin
  Rng := TDavit.NewRng(High(UInt64), Device, 7);
  Rng.Position := UInt64(1) shl 63;
  Rng.Skip(5);
  Loaded := TDavit.LoadRng(Rng.Save, Cpu);
  AssertEquals(High(UInt64), Loaded.Seed);
  AssertEquals(7, Loaded.Sequence);
  AssertEquals(UInt64(1) shl 63 + 5, Loaded.Position);
  AssertSameBits(Rng.Clone(Cpu).Uniform([9]), Loaded.Uniform([9]));
  Rng.Reseed(2);
  AssertEquals(2, Rng.Seed);
  AssertEquals(0, Rng.Position);
  try TDavit.LoadRng([1, 2, 3], Cpu); Missed; except Caught(TDavitCode.InvalidArgument); end;
end;

procedure TRandomTests.OtherGeneratorsDiffer;
var
  Parent: IDavitRng;
begin
  Parent := TDavit.NewRngFromEntropy(Device);
  AssertFalse(Parent.Seed = TDavit.NewRngFromEntropy(Device).Seed);
  AssertEquals(Parent.Derive(1).Seed, Parent.Derive(1).Seed);
  AssertFalse(Parent.Derive(1).Seed = Parent.Derive(2).Seed);
  TDavit.DefaultRng(Device).Reseed(11);
  AssertEquals(11, TDavit.DefaultRng(Device).Seed);
end;

initialization
  RegisterOnEachDevice(TRandomTests);
end.
