// Normalises a data set, then shuffles and batches it for two epochs. It prints the same on every
// device, and in every language.
//
//   fpc -dDAVIT_DYNAMIC -Fu../../bindings/pascal/src data_pipeline.dpr
program data_pipeline;

{$IFDEF FPC}{$MODE DELPHI}{$ELSE}{$APPTYPE CONSOLE}{$ENDIF}

uses
  Davit, Davit.Arrays, Digests;

const
  Samples = 2048;
  BatchSize = 256;
  Epochs = 2;

// Gives each channel a mean of 0 and a deviation of 1, and moves the channels to axis 1.
function Normalise(const AImages: IDavitTensor): IDavitTensor;
var
  Results: TDavitTensors;
  Mu: TArray<Single>;
begin
  Results := TDavit.Formula([
    'x = float32(images) / 255',
    'mu = mean(x, axis=(0, 2, 3), keepdims=true)',
    'sigma = std(x, axis=(0, 2, 3), keepdims=true)',
    '(x - mu) / sigma, mu']).RunAll([Named('images', AImages.Permute([0, 3, 1, 2]))]);
  Mu := TDavitSingles.FromTensor(Results[1]);
  WriteLn('mean: ', Mu[0]:0:6, ' ', Mu[1]:0:6, ' ', Mu[2]:0:6);
  Result := Results[0];
end;

procedure Run;
var
  Rng: IDavitRng;
  Images, Labels, Normalised, Order, Rows: IDavitTensor;
  Digest: UInt64;
  Epoch, Batch, Batches: Integer;
begin
  Rng := TDavit.NewRng(7);
  WriteLn('device: ', Rng.Device.Id, ' (', Rng.Device.Properties.Name, ')');

  Images := Rng.Draw(TDavitDistribution.Bits, [Samples, 8, 8, 3], TDavitDType.UInt8);
  Labels := Rng.Integers([Samples], 0, 9);
  Normalised := Normalise(Images);

  Digest := 0;
  Batches := 0;
  for Epoch := 1 to Epochs do
  begin
    Order := Rng.Permutation(Samples);
    for Batch := 0 to Samples div BatchSize - 1 do
    begin
      Rows := Order.Slice(0, Batch * BatchSize, (Batch + 1) * BatchSize);
      // Where a model would train on the batch, this adds it to a digest.
      Digest := Extend(Digest, Normalised.Take(Rows));
      Digest := Extend(Digest, Labels.Take(Rows));
      Inc(Batches);
    end;
  end;
  WriteLn('batches: ', Batches);
  WriteLn('digest: ', DigestText(Digest));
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
