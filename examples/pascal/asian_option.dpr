// Prices an Asian call, which pays on a share's average price, with its standard error. It prints
// the same on every device, and in every language.
//
//   fpc -dDAVIT_DYNAMIC -Fu../../bindings/pascal/src asian_option.dpr
//   ./asian_option [PATHS]
program asian_option;

{$IFDEF FPC}{$MODE DELPHI}{$MINFPCONSTPREC 64}{$ELSE}{$APPTYPE CONSOLE}{$ENDIF}

uses
  SysUtils, Davit, Digests;

procedure Run(APaths: Int64);
var
  Rng: IDavitRng;
  AsianCall: IDavitFormula;
  Results: TDavitTensors;
begin
  Rng := TDavit.NewRng(42);
  WriteLn('device: ', Rng.Device.Id, ' (', Rng.Device.Properties.Name, ')');

  // Written for one path. No step of a path is ever in memory.
  AsianCall := TDavit.Formula([
    's = float32(spot); total = float32(0)',
    'for step in range(steps) {',
    '  s = s * exp(drift + vol * normal(rng))',
    '  total = total + s',
    '}',
    'payoff = discount * maximum(total / steps - strike, 0)',
    'payoff, mean(payoff), std(payoff, ddof=1)']);

  // One year in 64 steps, at 5% interest and 20% volatility.
  Results := AsianCall.WithShape([APaths]).RunAll([Named('spot', 100.0), Named('strike', 100.0),
    Named('drift', 0.00046875), Named('vol', 0.025), Named('discount', 0.951229424500714),
    Named('steps', 64), Named('rng', Rng)]);

  WriteLn('price: ', Results[1].AsDouble:0:4, ' +- ', Results[2].AsDouble / Sqrt(APaths):0:4);
  WriteLn('digest: ', DigestText(DigestOf(Results[0])));
end;

var
  Paths: Int64 = 1000000;
begin
  try
    if (ParamCount > 0) and not (TryStrToInt64(ParamStr(1), Paths) and (Paths >= 2)) then
      raise Exception.Create('PATHS must be a whole number, at least 2');
    Run(Paths);
  except
    on E: Exception do
    begin
      WriteLn(ErrOutput, 'error: ', E.Message);
      ExitCode := 1;
    end;
  end;
end.
