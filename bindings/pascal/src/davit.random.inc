// Part of unit Davit: generators.

type
  TDraws = class(TDavitObject, IDavitDraws)
  protected
    FShard: PDavitShard;
  public
    procedure FillBits(const ATensor: IDavitTensor; const AStream: IDavitStream);
    procedure FillUniform(const ATensor: IDavitTensor; ALow, AHigh: Double;
      const AStream: IDavitStream);
    procedure FillNormal(const ATensor: IDavitTensor; AMean, ADeviation: Double;
      const AStream: IDavitStream);
    procedure FillIntegers(const ATensor: IDavitTensor; ALow, AHigh: Int64;
      const AStream: IDavitStream);
    procedure FillBernoulli(const ATensor: IDavitTensor; AProbability: Double;
      const AStream: IDavitStream);
  end;

  // Uses its generator's handle, and so holds the generator.
  TShardDraws = class(TDraws)
  private
    FRng: IDavitRng;
    FShape, FOrigin: TDavitAxes;
    FBlock: TDavitShard;
  public
    constructor Create(const ARng: IDavitRng; const AShape, AOrigin: array of Int64);
    destructor Destroy; override;
  end;

  TRng = class(TDraws, IDavitRng)
  public
    function GetSeed: UInt64;
    function GetSequence: UInt64;
    function GetPosition: UInt64;
    procedure SetPosition(AValue: UInt64);
    function Uniform(const AShape: array of Int64; ADType: TDavitDType): IDavitTensor;
    function Normal(const AShape: array of Int64; ADType: TDavitDType): IDavitTensor;
    function Integers(const AShape: array of Int64; ALow, AHigh: Int64;
      ADType: TDavitDType): IDavitTensor;
    function Shard(const AWholeShape, AOrigin: array of Int64): IDavitDraws;
    procedure Reseed(ASeed: UInt64);
    procedure Skip(AWords: UInt64);
    function Reserve(ACount: Int64; ADType: TDavitDType): TDavitRngState;
    function Clone(const APlace: IDavitPlace): IDavitRng;
    function Derive(AIndex: UInt64): IDavitRng;
    function Save: TBytes;
  end;

procedure TDraws.FillBits(const ATensor: IDavitTensor; const AStream: IDavitStream);
begin
  DavitRngBits(FHandle, HandleOf(ATensor), FShard, HandleOf(AStream));
end;

procedure TDraws.FillUniform(const ATensor: IDavitTensor; ALow, AHigh: Double;
  const AStream: IDavitStream);
begin
  DavitRngUniform(FHandle, HandleOf(ATensor), ALow, AHigh, FShard, HandleOf(AStream));
end;

procedure TDraws.FillNormal(const ATensor: IDavitTensor; AMean, ADeviation: Double;
  const AStream: IDavitStream);
begin
  DavitRngNormal(FHandle, HandleOf(ATensor), AMean, ADeviation, FShard, HandleOf(AStream));
end;

procedure TDraws.FillIntegers(const ATensor: IDavitTensor; ALow, AHigh: Int64;
  const AStream: IDavitStream);
begin
  DavitRngIntegers(FHandle, HandleOf(ATensor), ALow, AHigh, FShard, HandleOf(AStream));
end;

procedure TDraws.FillBernoulli(const ATensor: IDavitTensor; AProbability: Double;
  const AStream: IDavitStream);
begin
  DavitRngBernoulli(FHandle, HandleOf(ATensor), AProbability, FShard, HandleOf(AStream));
end;

constructor TShardDraws.Create(const ARng: IDavitRng; const AShape, AOrigin: array of Int64);
begin
  RequireLength('origin', Length(AOrigin), 'the shape', Length(AShape));
  inherited Create(ARng.Handle);
  FRng := ARng;
  FShape := AxesOf(AShape, Length(AShape));
  FOrigin := AxesOf(AOrigin, Length(AOrigin));
  FBlock.struct_size := SizeOf(FBlock);
  FBlock.shape := Pointer(FShape);
  FBlock.origin := Pointer(FOrigin);
  FBlock.rank := Length(FShape);
  FShard := @FBlock;
end;

destructor TShardDraws.Destroy;
begin
  FHandle := 0;
  inherited Destroy;
end;

function TRng.GetSeed: UInt64;
begin
  Result := DavitRngGetState(FHandle).seed;
end;

function TRng.GetSequence: UInt64;
begin
  Result := DavitRngGetState(FHandle).sequence;
end;

function TRng.GetPosition: UInt64;
begin
  Result := DavitRngGetState(FHandle).position;
end;

procedure TRng.SetPosition(AValue: UInt64);
var
  State: TDavitRngState;
begin
  State := DavitRngGetState(FHandle);
  State.position := AValue;
  DavitRngSetState(FHandle, State);
end;

function TRng.Uniform(const AShape: array of Int64; ADType: TDavitDType): IDavitTensor;
begin
  Result := TDavit.Empty(AShape, ADType, Self);
  FillUniform(Result, 0, 1, nil);
end;

function TRng.Normal(const AShape: array of Int64; ADType: TDavitDType): IDavitTensor;
begin
  Result := TDavit.Empty(AShape, ADType, Self);
  FillNormal(Result, 0, 1, nil);
end;

function TRng.Integers(const AShape: array of Int64; ALow, AHigh: Int64;
  ADType: TDavitDType): IDavitTensor;
begin
  Result := TDavit.Empty(AShape, ADType, Self);
  FillIntegers(Result, ALow, AHigh, nil);
end;

function TRng.Shard(const AWholeShape, AOrigin: array of Int64): IDavitDraws;
begin
  Result := TShardDraws.Create(Self, AWholeShape, AOrigin);
end;

procedure TRng.Reseed(ASeed: UInt64);
begin
  DavitRngReseed(FHandle, ASeed);
end;

procedure TRng.Skip(AWords: UInt64);
begin
  DavitRngSkip(FHandle, AWords);
end;

function TRng.Reserve(ACount: Int64; ADType: TDavitDType): TDavitRngState;
begin
  Result := DavitRngReserve(FHandle, ADType, ACount);
end;

function TRng.Clone(const APlace: IDavitPlace): IDavitRng;
begin
  Result := TRng.Create(DavitRngClone(FHandle, HandleOf(APlace)));
end;

function TRng.Derive(AIndex: UInt64): IDavitRng;
begin
  Result := TRng.Create(DavitRngDerive(FHandle, AIndex));
end;

function TRng.Save: TBytes;
begin
  Result := DavitRngSave(FHandle);
end;

class function TDavit.NewRng(ASeed: UInt64; const APlace: IDavitPlace;
  ASequence: UInt64): IDavitRng;
begin
  Result := TRng.Create(DavitRngCreate(HandleOf(APlace), ASeed, ASequence));
end;

class function TDavit.NewRngFromEntropy(const APlace: IDavitPlace): IDavitRng;
begin
  Result := TRng.Create(DavitRngCreateFromEntropy(HandleOf(APlace)));
end;

class function TDavit.DefaultRng(const APlace: IDavitPlace): IDavitRng;
begin
  Result := TRng.Create(DavitRngGetDefault(HandleOf(APlace)));
end;

class function TDavit.LoadRng(const ABytes: array of Byte; const APlace: IDavitPlace): IDavitRng;
begin
  Result := TRng.Create(DavitRngLoad(HandleOf(APlace), ABytes));
end;
