// Compiles a kernel at run time, and prices an option with it. Needs a GPU and NVRTC.
//
//   fpc -dDAVIT_DYNAMIC -Fu../../bindings/pascal/src option_pricer.dpr
//   ./option_pricer ../kernels/option_pricer.cu
program option_pricer;

{$IFDEF FPC}{$MODE DELPHI}{$ELSE}{$APPTYPE CONSOLE}{$ENDIF}

uses
  SysUtils, Davit, Davit.Arrays, Davit.Kernels, TextFiles;

const
  Paths = 1 shl 24;
  Spot = 100.0;
  Strike = 105.0;
  Rate = 0.05;
  Volatility = 0.2;
  Years = 1.0;

// The standard normal distribution function, by its power series.
function NormalBelow(X: Double): Double;
var
  Term, Sum: Double;
  I: Integer;
begin
  Term := X;
  Sum := X;
  for I := 1 to 100 do
  begin
    Term := Term * X * X / (2 * I + 1);
    Sum := Sum + Term;
  end;
  Result := 0.5 + Sum * Exp(-X * X / 2) / Sqrt(2 * Pi);
end;

function BlackScholes: Double;
var
  Spread, D1: Double;
begin
  Spread := Volatility * Sqrt(Years);
  D1 := (Ln(Spot / Strike) + Rate * Years) / Spread + Spread / 2;
  Result := Spot * NormalBelow(D1) - Strike * Exp(-Rate * Years) * NormalBelow(D1 - Spread);
end;

procedure Run(const ASourceFile: string);
var
  Gpu: IDavitDevice;
  Kernel: IDavitKernel;
  Sums: IDavitTensor;
  Shocks: TDavitArg;
  Totals: TArray<UInt64>;
  Price, Variance: Double;
begin
  Gpu := TDavit.Device('gpu');
  Kernel := TDavitModule.Compile(ReadText(ASourceFile), Gpu).Kernel('price_option');
  Sums := TDavit.Zeros([2], TDavitDType.UInt64, Gpu);
  Shocks := TDavitArg.Random(TDavit.NewRng(42, Gpu), Paths, TDavitDType.Float64);
  Kernel.Launch(Paths, [Sums, Shocks, Paths, Spot, Strike, Rate, Volatility, Years]);

  // The kernel adds up millionths.
  Totals := TDavitArray<UInt64>.FromTensor(Sums);
  Price := Totals[0] / (Int64(1000000) * Paths);
  Variance := Totals[1] / (Int64(1000000) * Paths) - Sqr(Price);
  WriteLn('price: ', Price:0:6);
  WriteLn('standard error: ', Sqrt(Variance / Paths):0:6);
  WriteLn('Black-Scholes: ', BlackScholes:0:6);
end;

begin
  try
    if ParamCount <> 1 then
      raise Exception.Create('expected one argument, the file option_pricer.cu');
    Run(ParamStr(1));
  except
    on E: Exception do
    begin
      WriteLn(ErrOutput, 'error: ', E.Message);
      ExitCode := 1;
    end;
  end;
end.
