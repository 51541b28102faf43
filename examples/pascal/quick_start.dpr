// Draws normal numbers on the best device and reads them back. Every machine prints one digest.
//
//   fpc -dDAVIT_DYNAMIC -Fu../../bindings/pascal/src quick_start.dpr
program quick_start;

{$IFDEF FPC}{$MODE DELPHI}{$ELSE}{$APPTYPE CONSOLE}{$ENDIF}
// The digest wraps on purpose.
{$OVERFLOWCHECKS OFF}{$RANGECHECKS OFF}

uses
  SysUtils, Davit, Davit.Arrays;

procedure Run;
var
  Device: IDavitDevice;
  Noise: IDavitTensor;
  Words: TArray<UInt32>;
  Digest: UInt64;
  I: Integer;
begin
  Device := TDavit.DefaultDevice;
  WriteLn('device: ', Device.Id, ' (', Device.Properties.Name, ')');

  Noise := TDavit.NewRng(42, Device).Normal([8192, 8192]);
  Words := TDavitUInt32s.FromTensor(Noise.Reinterpret(TDavitDType.UInt32));

  // Word I counts 2I + 1 times.
  Digest := 0;
  for I := 0 to High(Words) do
    Inc(Digest, UInt64(2 * I + 1) * Words[I]);
  WriteLn('digest: ', LowerCase(IntToHex(Digest, 16)));
end;

begin
  try
    Run;
  except
    on E: EDavitError do
    begin
      WriteLn(ErrOutput, 'error: ', E.Message);
      ExitCode := 1;
    end;
  end;
end.
