// Part of unit Davit: distributions, as the names and parameters that the library knows them by.

class function TDavitDistribution.Make(const AName: string;
  const AValues: array of TDavitValue): TDavitDistribution;
var
  I: Integer;
begin
  Result.FName := AName;
  Result.FParameters := nil;
  SetLength(Result.FParameters, Length(AValues));
  Result.FHasOwnTable := False;
  Result.FCanDrawAhead := True;
  Result.FDType := TDavitDType.Same;
  for I := 0 to High(AValues) do
  begin
    Result.FParameters[I].Value := AValues[I];
    // A tensor's values may change between two draws.
    if AValues[I].FKind = TDavitOperandKind.Handle then
      Result.FCanDrawAhead := False;
  end;
end;

class function TDavitDistribution.OfTable(const AName: string;
  const AValues: array of Double): TDavitDistribution;
var
  Table: IDavitTensor;
begin
  Table := TDavit.Empty([Length(AValues)], TDavitDType.Float64, TDavit.Device('cpu'));
  if Length(AValues) > 0 then
    Table.WriteBuffer(AValues[0], Table.ByteCount);
  Result := Make(AName, [Table]);
  Result.FHasOwnTable := True;
end;

// For a name that the library lacks, any type will do: the draw refuses it, with a suggestion.
function TDavitDistribution.DefaultDType: TDavitDType;
var
  Info: TDavitDistributionInfo;
  Error: PDavitError;
  Index: Integer;
begin
  if FDType <> TDavitDType.Same then
    Exit(FDType);
  DavitLoad;
  Info := Default(TDavitDistributionInfo);
  Info.struct_size := SizeOf(Info);
  Index := 0;
  repeat
    Error := davit_distribution_get_info(Index, @Info);
    if (Error = nil) and (FromUtf8(Info.name) = FName) then
      Exit(Info.dtype);
    Inc(Index);
  until Error <> nil;
  davit_error_free(Error);
  Result := TDavitDType.Float32;
end;

// The library's refusal names an element type, which the caller of a scalar draw never chose.
procedure TDavitDistribution.ExplainScalarType(AError: EDavitError; ADType: TDavitDType);
const
  Advice: array[Boolean] of string =
    ('%s gives reals, so call Random', '%s gives integers, so call RandomInteger');
begin
  if (AError.Code = TDavitCode.Unsupported) and (DefaultDType <> TDavitDType.Bool)
    and (IsWhole(DefaultDType) <> IsWhole(ADType)) then
    AError.Message := Format(Advice[IsWhole(DefaultDType)], [FName]);
end;

// By bits, since comparing a NaN would trap.
function TDavitDistribution.IsSameAs(const AOther: TDavitDistribution): Boolean;
var
  Mine, Other: ^TDavitValue;
  I: Integer;
begin
  Result := (Length(FParameters) = Length(AOther.FParameters)) and (FName = AOther.FName);
  if not Result or (Pointer(FParameters) = Pointer(AOther.FParameters)) then
    Exit;
  for I := 0 to High(FParameters) do
  begin
    Mine := @FParameters[I].Value;
    Other := @AOther.FParameters[I].Value;
    if (Mine^.FBits <> Other^.FBits) or (Mine^.FKind <> Other^.FKind)
      or (Mine^.FDType <> Other^.FDType) or (Mine^.FHeld <> Other^.FHeld) then
      Exit(False);
  end;
end;

class function TDavitDistribution.ByName(const AName: string;
  const AParameters: array of TDavitNamed): TDavitDistribution;
var
  I: Integer;
begin
  Result := Make(AName, []);
  Result.FCanDrawAhead := False;
  SetLength(Result.FParameters, Length(AParameters));
  for I := 0 to High(AParameters) do
    Result.FParameters[I] := AParameters[I];
end;

class function TDavitDistribution.Integers(const ALow, AHigh: TDavitValue): TDavitDistribution;
const
  WithEndpoint = 1;
begin
  Result := Make('integers', [ALow, AHigh, WithEndpoint]);
  Result.FDType := TDavitDType.Int32;
end;

class function TDavitDistribution.Bits: TDavitDistribution;
begin
  Result := Make('bits', []);
end;

class function TDavitDistribution.Uniform: TDavitDistribution;
begin
  Result := Make('uniform', []);
end;

class function TDavitDistribution.Uniform(const ALow, AHigh: TDavitValue): TDavitDistribution;
begin
  Result := Make('uniform', [ALow, AHigh]);
end;

class function TDavitDistribution.Normal: TDavitDistribution;
begin
  Result := Make('normal', []);
end;

class function TDavitDistribution.Normal(const AMean, ADeviation: TDavitValue): TDavitDistribution;
begin
  Result := Make('normal', [AMean, ADeviation]);
end;

class function TDavitDistribution.Bernoulli(const AProbability: TDavitValue): TDavitDistribution;
begin
  Result := Make('bernoulli', [AProbability]);
end;

class function TDavitDistribution.Exponential: TDavitDistribution;
begin
  Result := Make('exponential', []);
end;

class function TDavitDistribution.Exponential(const AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('exponential', [AScale]);
end;

class function TDavitDistribution.LogNormal: TDavitDistribution;
begin
  Result := Make('lognormal', []);
end;

class function TDavitDistribution.LogNormal(const AMean, ASigma: TDavitValue): TDavitDistribution;
begin
  Result := Make('lognormal', [AMean, ASigma]);
end;

class function TDavitDistribution.TruncatedNormal(
  const ALow, AHigh: TDavitValue): TDavitDistribution;
begin
  Result := Make('truncated_normal', [ALow, AHigh]);
end;

class function TDavitDistribution.TruncatedNormal(
  const ALow, AHigh, AMean, ADeviation: TDavitValue): TDavitDistribution;
begin
  Result := Make('truncated_normal', [ALow, AHigh, AMean, ADeviation]);
end;

class function TDavitDistribution.Gamma(const AShape: TDavitValue): TDavitDistribution;
begin
  Result := Make('gamma', [AShape]);
end;

class function TDavitDistribution.Gamma(const AShape, AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('gamma', [AShape, AScale]);
end;

class function TDavitDistribution.Beta(const A, B: TDavitValue): TDavitDistribution;
begin
  Result := Make('beta', [A, B]);
end;

class function TDavitDistribution.ChiSquare(const ADegrees: TDavitValue): TDavitDistribution;
begin
  Result := Make('chisquare', [ADegrees]);
end;

class function TDavitDistribution.StandardT(const ADegrees: TDavitValue): TDavitDistribution;
begin
  Result := Make('standard_t', [ADegrees]);
end;

class function TDavitDistribution.Cauchy: TDavitDistribution;
begin
  Result := Make('cauchy', []);
end;

class function TDavitDistribution.Cauchy(const ALocation, AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('cauchy', [ALocation, AScale]);
end;

class function TDavitDistribution.Laplace: TDavitDistribution;
begin
  Result := Make('laplace', []);
end;

class function TDavitDistribution.Laplace(const ALocation, AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('laplace', [ALocation, AScale]);
end;

class function TDavitDistribution.Gumbel: TDavitDistribution;
begin
  Result := Make('gumbel', []);
end;

class function TDavitDistribution.Gumbel(const ALocation, AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('gumbel', [ALocation, AScale]);
end;

class function TDavitDistribution.Logistic: TDavitDistribution;
begin
  Result := Make('logistic', []);
end;

class function TDavitDistribution.Logistic(
  const ALocation, AScale: TDavitValue): TDavitDistribution;
begin
  Result := Make('logistic', [ALocation, AScale]);
end;

class function TDavitDistribution.Weibull(const AShape: TDavitValue): TDavitDistribution;
begin
  Result := Make('weibull', [AShape]);
end;

class function TDavitDistribution.Poisson(const ARate: TDavitValue): TDavitDistribution;
begin
  Result := Make('poisson', [ARate]);
end;

class function TDavitDistribution.Binomial(
  const ATrials, AProbability: TDavitValue): TDavitDistribution;
begin
  Result := Make('binomial', [ATrials, AProbability]);
end;

class function TDavitDistribution.Geometric(const AProbability: TDavitValue): TDavitDistribution;
begin
  Result := Make('geometric', [AProbability]);
end;

class function TDavitDistribution.Permutation(ACount: Int64): TDavitDistribution;
begin
  Result := Make('permutation', [ACount]);
  Result.FCanDrawAhead := False;
end;

class function TDavitDistribution.Categorical(const AWeights: IDavitTensor): TDavitDistribution;
begin
  Result := Make('categorical', [AWeights]);
end;

class function TDavitDistribution.Categorical(const AWeights: array of Double): TDavitDistribution;
begin
  Result := OfTable('categorical', AWeights);
  Result.FCanDrawAhead := True;
end;

class function TDavitDistribution.CategoricalLogits(
  const ALogits: IDavitTensor): TDavitDistribution;
begin
  Result := Make('categorical_logits', [ALogits]);
end;

class function TDavitDistribution.CategoricalLogits(
  const ALogits: array of Double): TDavitDistribution;
begin
  Result := OfTable('categorical_logits', ALogits);
  Result.FCanDrawAhead := True;
end;

class function TDavitDistribution.Dirichlet(const AAlpha: IDavitTensor): TDavitDistribution;
begin
  Result := Make('dirichlet', [AAlpha]);
end;

class function TDavitDistribution.Dirichlet(const AAlpha: array of Double): TDavitDistribution;
begin
  Result := OfTable('dirichlet', AAlpha);
end;

class function TDavitDistribution.Sobol(AStart: Int64; AScramble: Boolean): TDavitDistribution;
begin
  Result := Make('sobol', [AStart, Ord(AScramble)]);
  Result.FCanDrawAhead := False;
end;
