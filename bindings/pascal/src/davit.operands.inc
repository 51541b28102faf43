  // Part of unit Davit: what formulas and draws are given.

  IDavitPlace = interface;
  IDavitTensor = interface;
  IDavitRng = interface;

  // A tensor, generator, number or Boolean, or a Variant of those, each of which turns into one by
  // itself. It holds what it refers to. A number keeps its bits, never passes through text, and
  // adapts to the tensors that it meets.
  TDavitValue = record
  private
    FHeld: IDavitPlace;
    FKind: TDavitOperandKind;
    FDType: TDavitDType;
    // Of the integer or the Double.
    FBits: Int64;
    procedure Assign(AKind: TDavitOperandKind; ABits: Int64; const AHeld: IDavitPlace = nil);
    function ToOperand: TDavitOperand;
  public
    class operator Implicit(const ATensor: IDavitTensor): TDavitValue;
    class operator Implicit(const ARng: IDavitRng): TDavitValue;
    class operator Implicit(AValue: Int64): TDavitValue;
    class operator Implicit(AValue: UInt64): TDavitValue;
    class operator Implicit(AValue: Double): TDavitValue;
{$IFDEF FPC}
    // It is here for its warning. Free Pascal works out 1.0 / 252 in Single unless told otherwise,
    // and no check at run time could tell that from a Single that is meant.
    class operator Implicit(AValue: Single): TDavitValue; deprecated
      'Davit is given a Single, as 1.0 / N is. Add {$MINFPCONSTPREC 64}, or pass a Double';
{$ENDIF}
    class operator Implicit(AValue: Boolean): TDavitValue;
    // One that holds anything else raises.
    class operator Implicit(const AValue: Variant): TDavitValue;
  end;

  // An argument of a formula. The function Named makes one.
  TDavitNamed = record
    Name: string;
    Value: TDavitValue;
  end;

  // A distribution with its parameters, for IDavitDraws.Draw and Fill, and IDavitRng.Random. Each
  // parameter is a number or a tensor that broadcasts, and is checked by the draw. A scale or a
  // deviation that is left out is 1, and a mean or a location 0. docs/random.md defines them.
  TDavitDistribution = record
  private
    FName: string;
    FParameters: array of TDavitNamed;
    // Its one parameter is a tensor on the CPU that nobody else has.
    FHasOwnTable: Boolean;
    // A value follows from its position alone, so values can be drawn ahead.
    FCanDrawAhead: Boolean;
    // A draw's usual type, or Same for the library's choice.
    FDType: TDavitDType;
    class function Make(const AName: string;
      const AValues: array of TDavitValue): TDavitDistribution; static;
    class function OfTable(const AName: string;
      const AValues: array of Double): TDavitDistribution; static;
    function DefaultDType: TDavitDType;
    procedure ExplainScalarType(AError: EDavitError; ADType: TDavitDType);
    function IsSameAs(const AOther: TDavitDistribution): Boolean;
  public
    // Any that the library has, by its name there and those of its parameters. It is the draw of
    // a formula, so 'integers' leaves out its high bound, and gives Int64.
    class function ByName(const AName: string;
      const AParameters: array of TDavitNamed): TDavitDistribution; static;
    // As IDavitRng.Integers: ALow..AHigh, both included, and Int32 unless Draw is given a type.
    class function Integers(const ALow, AHigh: TDavitValue): TDavitDistribution; static;
    class function Bits: TDavitDistribution; static;
    // From ALow up to, not including, AHigh.
    class function Uniform: TDavitDistribution; overload; static;
    class function Uniform(const ALow, AHigh: TDavitValue): TDavitDistribution; overload; static;
    class function Normal: TDavitDistribution; overload; static;
    class function Normal(const AMean, ADeviation: TDavitValue): TDavitDistribution;
      overload; static;
    class function Bernoulli(const AProbability: TDavitValue): TDavitDistribution; static;
    // AScale is the mean, not the rate.
    class function Exponential: TDavitDistribution; overload; static;
    class function Exponential(const AScale: TDavitValue): TDavitDistribution; overload; static;
    // The parameters are those of its logarithm.
    class function LogNormal: TDavitDistribution; overload; static;
    class function LogNormal(const AMean, ASigma: TDavitValue): TDavitDistribution;
      overload; static;
    // The bounds are in the result's units, and either may be infinite.
    class function TruncatedNormal(const ALow, AHigh: TDavitValue): TDavitDistribution;
      overload; static;
    class function TruncatedNormal(
      const ALow, AHigh, AMean, ADeviation: TDavitValue): TDavitDistribution; overload; static;
    class function Gamma(const AShape: TDavitValue): TDavitDistribution; overload; static;
    class function Gamma(const AShape, AScale: TDavitValue): TDavitDistribution; overload; static;
    class function Beta(const A, B: TDavitValue): TDavitDistribution; static;
    class function ChiSquare(const ADegrees: TDavitValue): TDavitDistribution; static;
    class function StandardT(const ADegrees: TDavitValue): TDavitDistribution; static;
    class function Cauchy: TDavitDistribution; overload; static;
    class function Cauchy(const ALocation, AScale: TDavitValue): TDavitDistribution;
      overload; static;
    class function Laplace: TDavitDistribution; overload; static;
    class function Laplace(const ALocation, AScale: TDavitValue): TDavitDistribution;
      overload; static;
    class function Gumbel: TDavitDistribution; overload; static;
    class function Gumbel(const ALocation, AScale: TDavitValue): TDavitDistribution;
      overload; static;
    class function Logistic: TDavitDistribution; overload; static;
    class function Logistic(const ALocation, AScale: TDavitValue): TDavitDistribution;
      overload; static;
    class function Weibull(const AShape: TDavitValue): TDavitDistribution; static;
    class function Poisson(const ARate: TDavitValue): TDavitDistribution; static;
    class function Binomial(const ATrials, AProbability: TDavitValue): TDavitDistribution; static;
    // Counts trials, from 1.
    class function Geometric(const AProbability: TDavitValue): TDavitDistribution; static;
    // The first values of a random order of 0..ACount - 1. Fewer than all are a choice without
    // replacement.
    class function Permutation(ACount: Int64): TDavitDistribution; static;
    // Positions along the last axis of the weights, which need not add up to 1. An array is copied,
    // and serves on any device.
    class function Categorical(const AWeights: IDavitTensor): TDavitDistribution; overload; static;
    class function Categorical(const AWeights: array of Double): TDavitDistribution;
      overload; static;
    class function CategoricalLogits(const ALogits: IDavitTensor): TDavitDistribution;
      overload; static;
    class function CategoricalLogits(const ALogits: array of Double): TDavitDistribution;
      overload; static;
    // Rows that add up to 1. The draw's last axis is as long as AAlpha's.
    class function Dirichlet(const AAlpha: IDavitTensor): TDavitDistribution; overload; static;
    class function Dirichlet(const AAlpha: array of Double): TDavitDistribution; overload; static;
    // Quasi-random points, for a draw of shape [points, dimensions].
    class function Sobol(AStart: Int64 = 0; AScramble: Boolean = True): TDavitDistribution; static;
    property Name: string read FName;
  end;
