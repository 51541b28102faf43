unit FormulaTests;

{$MINFPCONSTPREC 64}

interface

implementation

uses
  SysUtils, Math, Variants, Fixtures, Davit, Davit.Arrays;

type
  TFormulaTests = class(TOnEachDevice)
  published
    procedure ArgumentsGoByName;
    procedure NumbersKeepTheirBits;
    procedure NumbersIgnoreTheLocale;
    procedure ItDescribesItself;
    procedure ResultsGoToTheirOuts;
    procedure SettingsLeaveTheOriginalAlone;
    procedure AShardIsPartOfTheWhole;
    procedure ItRunsOnAStream;
    procedure MistakesAreExplained;
    procedure NothingTraps;
  end;

procedure TFormulaTests.ArgumentsGoByName;
const
  Utf8Name = 'gr'#$C3#$B6#$C3#$9F'e';
var
  X: IDavitTensor;
  Name: string;
begin
  X := Counting([3]);
  AssertValues([10, 8, 6],
    TDavit.Evaluate('b - a * x', [Named('x', X), Named('a', 2), Named('b', 10)]));
  AssertValues([0, 1, 2], TDavit.Formula('x').Run([Named('x', X)]));
  AssertValues([0, -1, -2],
    TDavit.Evaluate('where(flip, -x, x)', [Named('flip', True), Named('x', X.Slice(0, 0, 3))]));
  // On Windows a string is in the system's code page.
  Name := {$IFDEF MSWINDOWS}string(UTF8Decode(Utf8Name)){$ELSE}Utf8Name{$ENDIF};
  // The result may replace an argument's only reference.
  X := TDavit.Evaluate('x * ' + Name, [Named('x', X), Named(Name, 3)]);
  AssertValues([0, 3, 6], X);
  AssertTrue(X.Device = Device);
end;

procedure TFormulaTests.NumbersKeepTheirBits;

  function Echo(const AValue: TDavitValue): IDavitTensor;
  begin
    Result := TDavit.Formula('x').WithPlace(Device).Run([Named('x', AValue)]);
  end;

var
  Tiny: Byte;
  Narrow: Single;
  Wide: Double;
  Widest: Extended;
  Money: Currency;
  Unsigned: UInt64;
  Any: Variant;
begin
  Tiny := 200;
  Narrow := 0.1;
  Wide := 0.1;
  Widest := 2.5;
  Money := 12.25;
  Unsigned := 7;
  AssertEquals(200, Echo(Tiny).AsInt64);
  AssertEquals(Low(Int64), Echo(Low(Int64)).AsInt64);
  AssertEquals(High(Int64), Echo(High(Int64)).AsInt64);
  AssertEquals('18446744073709551615', Echo(High(UInt64)).AsText);
  AssertTrue('a small UInt64 adapts', Echo(Unsigned).DType = TDavitDType.Int64);
{$PUSH}{$WARN SYMBOL_DEPRECATED OFF}
  AssertTrue('Single', Echo(Narrow).AsDouble = Narrow);
  AssertEquals('nan', Echo(NaN).AsText);
{$POP}
  AssertTrue('Double', Echo(Wide).AsDouble = Wide);
  AssertTrue('literal', Echo(0.1).AsDouble = Wide);
  AssertTrue('whole real', Echo(100.0).DType = TDavitDType.Float64);
  AssertEquals(2.5, Echo(Widest).AsDouble, 0);
  AssertEquals(12.25, Echo(Money).AsDouble, 0);
  AssertTrue('Boolean', Echo(True).DType = TDavitDType.Bool);
  Any := Wide;
  AssertTrue('Variant', Echo(Any).AsDouble = Wide);
  Any := High(Int64);
  AssertEquals(High(Int64), Echo(Any).AsInt64);
  Any := High(UInt64);
  AssertEquals('18446744073709551615', Echo(Any).AsText);
  Any := Money;
  AssertEquals('12.25', Echo(Any).AsText);
  Any := True;
  AssertEquals('true', Echo(Any).AsText);
  Any := IInterface(Counting([2]));
  AssertValues([0, 1], Echo(Any));
  Any := '1.5';
  try Echo(Any); Missed; except Caught(TDavitCode.InvalidArgument, 'Variant holds String'); end;
end;

procedure TFormulaTests.NumbersIgnoreTheLocale;
var
  Usual: TFormatSettings;
  X: IDavitTensor;
begin
  Usual := FormatSettings;
  FormatSettings.DecimalSeparator := ',';
  FormatSettings.ThousandSeparator := '.';
  try
    X := TDavitDoubles.ToTensor([1, 1000], Device);
    AssertEquals('[1.75, 1500.25]',
      TDavit.Evaluate('a * x + 0.25', [Named('a', 1.5), Named('x', X)]).AsText);
    AssertEquals('[1.5, 999.5]', X.Clip(1.5, 999.5).AsText);
    AssertEquals(2.5, TDavit.NewRng(1, Cpu).Random(TDavitDistribution.Normal(2.5, 0)), 0);
    // A number that the user writes into the text with a comma must not pass as another.
    try
      TDavit.Evaluate(Format('x * %.1f', [1.5]), [Named('x', X)]);
      Missed;
    except
      Caught(TDavitCode.InvalidArgument, 'comma');
    end;
  finally
    FormatSettings := Usual;
  end;
end;

procedure TFormulaTests.ItDescribesItself;
var
  Formula: IDavitFormula;
  Rng: IDavitRng;
  Info: TDavitResultInfo;
begin
  Formula := TDavit.Formula(['y = scale * normal(rng)  # noise', 'y, argmax(y)']);
  AssertEquals('y = scale * normal(rng)  # noise'#10'y, argmax(y)', Formula.Text);
  AssertEquals(2, Formula.ResultCount);
  AssertEquals(2, Length(Formula.ArgumentNames));
  AssertEquals('scale rng', Formula.ArgumentNames[0] + ' ' + Formula.ArgumentNames[1]);
  Rng := TDavit.NewRng(1, Device);
  Formula := Formula.WithShape([4, 5]);
  Info := Formula.Describe([Named('scale', 2), Named('rng', Rng)]);
  AssertAxes([4, 5], Info.Shape);
  AssertEquals(80, Info.ByteCount);
  Info := Formula.Describe([Named('scale', 2), Named('rng', Rng)], 1);
  AssertAxes([], Info.Shape);
  AssertTrue(Info.DType = TDavitDType.Int64);
  AssertEquals(0, Rng.Position);
end;

procedure TFormulaTests.ResultsGoToTheirOuts;
var
  X: IDavitTensor;
  Results: TDavitTensors;
begin
  X := Counting([4]);
  Results := TDavit.Formula('-x, x + 1').WithOut([nil, X]).RunAll([Named('x', X)]);
  AssertValues([0, -1, -2, -3], Results[0]);
  AssertTrue(Results[1] = X);
  AssertValues([1, 2, 3, 4], X);
  TDavit.Formula('10 * index(0)').WithOut([X.Slice(0, 1, 4, 2)]).Run([]);
  AssertValues([1, 0, 3, 10], X);
end;

procedure TFormulaTests.SettingsLeaveTheOriginalAlone;
var
  Plain, Shaped: IDavitFormula;
  First, Second: IDavitTensor;
  Rng: IDavitRng;
begin
  Plain := TDavit.Formula('int32(7)').WithPlace(Device);
  AssertValues([7, 7], Plain.WithShape([2]).Run([]));
  AssertAxes([], Plain.Run([]).Shape);
  First := Counting([2]);
  Second := Counting([2]);
  Shaped := Plain.WithOut([First]);
  AssertTrue(Shaped.WithOut([Second]).Run([]) = Second);
  AssertValues([0, 1], First);
  AssertTrue(Shaped.Run([]) = First);
  Rng := TDavit.NewRng(1, Device);
  AssertAxes([], TDavit.Formula('uniform(rng)').WithShape([]).Run([Named('rng', Rng)]).Shape);
end;

procedure TFormulaTests.AShardIsPartOfTheWhole;
var
  Rng: IDavitRng;
begin
  Rng := TDavit.NewRng(3, Device);
  AssertSameBits(TDavit.NewRng(3, Cpu).Normal([6, 5]).Slice(0, 2, 4), TDavit.Formula('normal(rng)')
    .WithShard([6, 5], [2, 0]).WithShape([2, 5]).Run([Named('rng', Rng)]));
  AssertEquals(30, Rng.Position);
end;

procedure TFormulaTests.ItRunsOnAStream;
var
  Stream: IDavitStream;
  Y: IDavitTensor;
begin
  // Nothing else names this context.
  Stream := TDavit.NewStream(Device.NewContext);
  Y := TDavit.Formula('int32(index(0))').WithShape([3]).WithStream(Stream).Run([]);
  AssertEquals(Stream.Context.Id, Y.Context.Id);
  AssertValues([0, 2, 4], TDavit.Evaluate('2 * y', [Named('y', Y)], Stream));
  AssertEquals(Stream.Context.Id, TDavit.Evaluate('1', [], Stream).Context.Id);
  try Counting([2]).Sum(Stream); Missed; except Caught(TDavitCode.ContextMismatch); end;
end;

procedure TFormulaTests.MistakesAreExplained;
const
  Invalid = TDavitCode.InvalidArgument;
  Stale = TDavitCode.InvalidHandle;
var
  Twice: IDavitFormula;
  X, Nothing: IDavitTensor;
  Rng: IDavitRng;
begin
  try TDavit.Formula(['y = 1', 'sqtr(y)']); Missed; except Caught(Invalid, 'line 2, column 1'); end;
  try TDavit.Formula('x'#0' + 1'); Missed; except Caught(Invalid, 'zero'); end;
  Twice := TDavit.Formula('2 * price');
  X := Counting([2]);
  Nothing := nil;
  try Twice.Run([]); Missed; except Caught(Invalid, 'price'); end;
  try Twice.Run([Named('prize', X)]); Missed; except Caught(Invalid, 'prize'); end;
  try Twice.Run([Named('price', X), Named('price', 1)]); Missed; except Caught(Invalid); end;
  try Twice.Run([Named('price', Nothing)]); Missed; except Caught(Stale, 'price is nil'); end;
  Rng := nil;
  try Twice.Run([Named('price', Rng)]); Missed; except Caught(Stale, 'price is nil'); end;
  try Twice.WithOut([X, X]); Missed; except Caught(Invalid, 'expected 1'); end;
  try Twice.WithShard([4, 4], [0]); Missed; except Caught(Invalid, 'origin'); end;
  Rng := TDavit.NewRng(1, Device);
  try
    TDavit.Formula('normal(rng), 1').WithShape([2]).Run([Named('rng', Rng)]);
    Missed;
  except
    Caught(Invalid, 'RunAll');
  end;
  AssertEquals(0, Rng.Position);
end;

procedure TFormulaTests.NothingTraps;
const
  // Each is true of every element. They overflow, divide by zero or make a NaN on the way.
  Truths: array[0..7] of string = ('isinf(exp(x * 1000) * 1e30)', 'isinf(x / (x - x))',
    'isnan(sqrt(-x) + log(-x) + (x - x) / (x - x))', 'int32(x * nan) + int32(x) // 0 == 0',
    'isinf(x * (big * big + 1 / (big - big)))', 'isinf(float32(float64(x) * big))',
    'isnan(x + sum(x * inf - inf) + max(x * nan) + var(x * inf))', 'isnan(gamma(rng, -x))');
var
  Before: UInt64;
  Rng: IDavitRng;
  X: IDavitTensor;
  Truth: string;
  Arguments: array of TDavitNamed;
begin
  AssertTrue('traps are on', GetExceptionMask * [exInvalidOp, exZeroDivide, exOverflow] = []);
  Before := FloatControl;
  Rng := TDavit.NewRng(1, Device);
  // On the CPU, enough for every thread of the pool to get a share.
  X := TDavit.Formula('float32(1 + index(0) % 3)').WithPlace(Device)
    .WithShape([IfThen(Device.IsGpu, 40, 1 shl 19)]).Run([]);
  TDavit.SetThreadCount(4);
  try
    for Truth in Truths do
    begin
      Arguments := nil;
      Insert(Named('x', X), Arguments, 0);
      if Pos('big', Truth) > 0 then
        Insert(Named('big', 1e300), Arguments, 0);
      if Pos('rng', Truth) > 0 then
        Insert(Named('rng', Rng), Arguments, 0);
      AssertTrue(Truth, TDavit.Evaluate('all(' + Truth + ')', Arguments).AsBoolean);
    end;
  finally
    TDavit.SetThreadCount(0);
  end;
  AssertEquals(Before, FloatControl);
end;

initialization
  RegisterOnEachDevice(TFormulaTests);
end.
